package dev.siding.internal.support;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The wait before a job runs again. */
public final class Backoff {
  private static final double LONGEST_MILLIS = 6 * 3_600_000;

  private Backoff() {}

  /** A wait that a job chose, capped at the longest that can be stored. Refuses a negative one. */
  public static Duration capped(Duration wait, String what) {
    return Validation.notNegative(
        Comparators.min(requireNonNull(wait, what), Validation.LONGEST), what);
  }

  /** For a job that chooses none. Jitter spreads the retries of jobs that failed together. */
  public static Duration after(int attempt) {
    double millis = Math.min(LONGEST_MILLIS, 1000 * Math.pow(3, Math.max(0, attempt - 1)));
    return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.75, 1)));
  }
}
