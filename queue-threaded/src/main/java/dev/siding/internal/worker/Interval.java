package dev.siding.internal.worker;

import dev.siding.internal.support.SystemClock;
import java.time.Duration;

/** When something that recurs is next due. It starts out due. Not thread-safe. */
public final class Interval {
  private final long periodNanos;
  private long next = SystemClock.nanos();

  public Interval(Duration period) {
    periodNanos = period.toNanos();
  }

  public boolean isDue() {
    return nanosLeft() == 0;
  }

  public long nanosLeft() {
    return Math.max(0, next - SystemClock.nanos());
  }

  public void done() {
    next = SystemClock.nanos() + periodNanos;
  }

  public void makeDue() {
    next = SystemClock.nanos();
  }
}
