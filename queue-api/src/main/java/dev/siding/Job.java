package dev.siding;

import dev.siding.internal.support.Backoff;
import java.time.Duration;

/** A piece of work to do in the background. A record makes the best job. */
@FunctionalInterface
public interface Job {
  /** Does the work. A job that throws has failed, and is tried again later. */
  void run() throws Exception;

  /** This job's own defaults. What a push sets overrides them. */
  default JobOptions options() {
    return JobOptions.defaults();
  }

  /**
   * How long to wait after an attempt has failed. By default about 1s after the first, three times
   * as long after each later one, and at most 6 hours.
   *
   * @param attempt the attempt that failed, starting at 1
   */
  default Duration backoff(int attempt) {
    return Backoff.after(attempt);
  }

  /** Whether this error makes the job dead at once, whatever attempts it has left. */
  default boolean givesUpOn(Throwable error) {
    return false;
  }
}
