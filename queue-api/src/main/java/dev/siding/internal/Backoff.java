package dev.siding.internal;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The wait before a retry, for a job that chooses none. */
public final class Backoff {
  private static final double LONGEST_MILLIS = 6 * 3_600_000;

  private Backoff() {}

  /** The jitter keeps jobs that failed together from coming back together. */
  public static Duration after(int attempt) {
    double millis = Math.min(LONGEST_MILLIS, 1000 * Math.pow(3, Math.max(0, attempt - 1)));
    return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.75, 1)));
  }
}
