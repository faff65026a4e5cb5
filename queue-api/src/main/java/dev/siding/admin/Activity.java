package dev.siding.admin;

import java.time.Duration;
import java.time.Instant;

/**
 * What all workers did in one interval of {@link #STEP}.
 *
 * @param start when the interval began
 * @param succeeded attempts that succeeded
 * @param failed attempts that failed
 * @param meanWait how long those attempts had been due when they started, on average
 */
public record Activity(Instant start, long succeeded, long failed, Duration meanWait) {
  public static final Duration STEP = Duration.ofSeconds(10);

  /** How far back it is kept. */
  public static final Duration KEPT = Duration.ofHours(1);
}
