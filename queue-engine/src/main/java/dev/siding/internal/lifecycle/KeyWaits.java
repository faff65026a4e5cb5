package dev.siding.internal.lifecycle;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Waits for unique keys and batches that callers' transactions hold. The wait is between
 * transactions, where it holds no connection and no lock, and one waiter at a time tries again.
 */
public final class KeyWaits {
  private static final long LONGEST_PAUSE_MILLIS = 250;

  private final Semaphore retries = new Semaphore(1, true);

  /** Apart from the retries, so that work whose key is free does not queue behind them all. */
  private final Semaphore firstTries = new Semaphore(2, true);

  /**
   * Repeats a write for as long as it finds a key held, up to the limit. If it is {@code suspected}
   * of needing a held key, even its first try takes a turn.
   */
  @CanIgnoreReturnValue
  public <T> T retrying(Duration limit, boolean suspected, Supplier<T> write) {
    long start = SystemClock.nanos();
    Semaphore turns = suspected ? firstTries : null;
    for (long pause = 5; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLIS)) {
      Duration left = limit.minusNanos(SystemClock.nanos() - start);
      if (turns != null && !Uninterruptibles.tryAcquireUninterruptibly(turns, left)) {
        throw StoreException.keyLocked();
      }
      try {
        return write.get();
      } catch (StoreException e) {
        if (e.kind != StoreException.Kind.KEY_LOCKED || left.isNegative()) {
          throw e;
        }
      } finally {
        if (turns != null) {
          turns.release();
        }
      }
      turns = retries;
      Uninterruptibles.sleepUninterruptibly(pause, TimeUnit.MILLISECONDS);
    }
  }
}
