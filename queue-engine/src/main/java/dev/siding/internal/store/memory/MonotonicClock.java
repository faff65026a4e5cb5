package dev.siding.internal.store.memory;

import dev.siding.internal.store.Micros;
import dev.siding.internal.support.SystemClock;
import java.time.InstantSource;

/**
 * A clock that starts at the wall clock's time and never jumps, and how far the two have parted.
 */
public final class MonotonicClock {
  private static final long TOLERANCE_MICROS = 5_000;

  private final InstantSource wall;
  private final long startMicros;
  private final long startNanos;
  private volatile long wallOffset;

  public MonotonicClock(InstantSource wall) {
    this.wall = wall;
    this.startMicros = Micros.of(wall.instant());
    this.startNanos = SystemClock.nanos();
  }

  public long now() {
    return startMicros + (SystemClock.nanos() - startNanos) / 1000;
  }

  public long wallOffset() {
    return wallOffset;
  }

  /** Compares the two clocks. True if the wall clock has jumped since the last comparison. */
  public boolean noticeJump() {
    long before = now();
    long time = Micros.of(wall.instant());
    long after = now();
    boolean jumped =
        time < before + wallOffset - TOLERANCE_MICROS
            || time > after + wallOffset + TOLERANCE_MICROS;
    if (jumped) {
      wallOffset = time - after;
    }
    return jumped;
  }
}
