package dev.siding.benchmarks.memory;

import dev.siding.Job;

/** Both a job and a task, so that no contender pays for an adapter. */
@FunctionalInterface
interface Work extends Job, Runnable {
  @Override
  void run();
}
