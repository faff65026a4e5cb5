package dev.siding.internal.support;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The wait before a job runs again. */
public final class Backoff {
  private static final double LONGEST_MILLIS = 6 * 3_600_000;

  private Backoff() {}

  /** A wait that a job chose, cut to the longest that a queue can hold. Refuses a negative one. */
  public static Duration held(Duration wait, String what) {
    return Validation.notNegative(
        Comparators.min(requireNonNull(wait, what), Validation.LONGEST), what);
  }

  /** For a job that chooses none. The jitter keeps jobs that failed together from returning so. */
  public static Duration after(int attempt) {
    double millis = Math.min(LONGEST_MILLIS, 1000 * Math.pow(3, Math.max(0, attempt - 1)));
    return Duration.ofMillis((long) (millis * ThreadLocalRandom.current().nextDouble(0.75, 1)));
  }
}
