package dev.siding.internal.support;

import java.time.Instant;

/**
 * The one place that reads this machine's clocks, for timing waits and for stores that have no
 * clock of their own. A job's times come from its store.
 */
public final class SystemClock {
  private SystemClock() {}

  /** Never jumps. Only the difference between two readings has a meaning. */
  public static long nanos() {
    return System.nanoTime();
  }

  public static Instant now() {
    return Instant.now();
  }
}
