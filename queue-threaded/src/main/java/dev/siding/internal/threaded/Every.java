package dev.siding.internal.threaded;

import java.time.Duration;

/** When something that recurs is next due. It starts out due. Not thread-safe. */
final class Every {
  private final long periodNanos;
  private long next = System.nanoTime();

  Every(Duration period) {
    periodNanos = period.toNanos();
  }

  boolean isDue() {
    return nanosLeft() == 0;
  }

  long nanosLeft() {
    return Math.max(0, next - System.nanoTime());
  }

  void done() {
    next = System.nanoTime() + periodNanos;
  }

  void hasten() {
    next = System.nanoTime();
  }
}
