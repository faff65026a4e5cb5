package dev.siding.internal.redis;

import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The server's time, carried forward from a reading under 20 ms old, which saves a plain push one
 * of its two round trips. It lags by less than a millisecond, so it only orders jobs that are
 * ready.
 */
final class RecentTime {
  private static final long FRESH_NANOS = Duration.ofMillis(20).toNanos();
  private static final long SLOWEST_READING_NANOS = Duration.ofMillis(1).toNanos();

  private record Reading(long micros, long nanoTime) {}

  private final LongSupplier server;
  private volatile @Nullable Reading last;

  RecentTime(LongSupplier server) {
    this.server = server;
  }

  long now() {
    Reading known = last;
    long asked = SystemClock.nanos();
    if (known != null && asked - known.nanoTime < FRESH_NANOS) {
      return known.micros + (asked - known.nanoTime) / 1000;
    }
    Reading read = new Reading(server.getAsLong(), SystemClock.nanos());
    last = read.nanoTime - asked < SLOWEST_READING_NANOS ? read : null;
    return read.micros;
  }

  /** After a write at the exact time, which a lagging push must not get ahead of. */
  void forget() {
    last = null;
  }
}
