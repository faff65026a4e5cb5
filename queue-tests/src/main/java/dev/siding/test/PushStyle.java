package dev.siding.test;

import java.util.List;

/** The ways to push, which must all coordinate jobs alike. Each job brings its own options. */
enum PushStyle {
  PUSH,
  PUSH_ALL,
  ATOMICALLY,
  WITHIN;

  void push(Scenario scenario, ScriptedJob... jobs) {
    push(scenario, List.of(jobs));
  }

  void push(Scenario scenario, List<ScriptedJob> jobs) {
    List<Probe> probes = jobs.stream().map(job -> job.probe).toList();
    switch (this) {
      case PUSH -> probes.forEach(scenario.queue()::push);
      case PUSH_ALL -> scenario.queue().pushAll(probes);
      case ATOMICALLY -> scenario.queue().pushAtomically(all -> probes.forEach(all::push));
      case WITHIN -> scenario.inTransaction(view -> probes.forEach(view::push));
    }
  }
}
