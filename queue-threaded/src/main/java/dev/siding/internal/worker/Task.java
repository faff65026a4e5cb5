package dev.siding.internal.worker;

import dev.siding.Job;

/** What a backend puts on a consumer's queue. It runs jobs, each in an attempt of its own. */
public interface Task extends Job {
  void runOn(Worker worker) throws Exception;

  /** Whether several workers may run it at once, each doing a part. */
  default boolean isShared() {
    return false;
  }

  @Override
  default void run() throws Exception {
    runOn(Worker.current());
  }
}
