package dev.siding.tests;

import dev.siding.Job;
import java.time.Duration;

/** A job that waits the same time before every retry. */
record BackingOff(Duration pause, Job work) implements Job {
  @Override
  public void run() throws Exception {
    work.run();
  }

  @Override
  public Duration backoff(int attempt) {
    return pause;
  }
}
