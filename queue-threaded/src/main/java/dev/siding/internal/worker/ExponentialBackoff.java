package dev.siding.internal.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** A pause that doubles, between tries at a store that is failing. */
public final class ExponentialBackoff {
  private final long longestMillis;
  private long millis = 5;

  public ExponentialBackoff(Duration longest) {
    longestMillis = Math.max(millis, longest.toMillis());
  }

  /** The jitter keeps many processes from coming back at the same moment. */
  public void sleep() {
    Uninterruptibles.sleepUninterruptibly(
        Duration.ofMillis(ThreadLocalRandom.current().nextLong(millis / 2, millis + 1)));
    millis = Math.min(millis * 2, longestMillis);
  }
}
