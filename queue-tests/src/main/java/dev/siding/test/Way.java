package dev.siding.test;

import java.util.List;

/** The ways to push, which must all coordinate jobs alike. Each job brings its own options. */
enum Way {
  PUSH,
  PUSH_ALL,
  ATOMICALLY,
  WITHIN;

  void push(Trial trial, Script... scripts) {
    push(trial, List.of(scripts));
  }

  void push(Trial trial, List<Script> scripts) {
    List<Probe> jobs = scripts.stream().map(script -> script.job).toList();
    switch (this) {
      case PUSH -> jobs.forEach(trial.queue()::push);
      case PUSH_ALL -> trial.queue().pushAll(jobs);
      case ATOMICALLY -> trial.queue().pushAtomically(all -> jobs.forEach(all::push));
      case WITHIN -> trial.inTransaction(view -> jobs.forEach(view::push));
    }
  }
}
