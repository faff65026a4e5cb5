package dev.siding.internal.lifecycle;

import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Waits;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Wakes threads that await a job when this process ends it. They poll for what others do. */
public final class CompletionWaiters {
  private static final Duration LONGEST_POLL = Duration.ofMillis(200);

  private final Map<Long, CountDownLatch> awaited = new ConcurrentHashMap<>();

  boolean isAnyAwaited() {
    return !awaited.isEmpty();
  }

  void wake(long id) {
    CountDownLatch latch = awaited.remove(id);
    if (latch != null) {
      latch.countDown();
    }
  }

  /** Returns once {@code hasEnded} is true, or at the limit. */
  public void await(long id, BooleanSupplier hasEnded, Duration limit) {
    long start = SystemClock.nanos();
    long limitNanos = TimeUnit.NANOSECONDS.convert(limit);
    try {
      while (true) {
        CountDownLatch latch = awaited.computeIfAbsent(id, any -> new CountDownLatch(1));
        long waited = SystemClock.nanos() - start;
        if (hasEnded.getAsBoolean() || waited >= limitNanos) {
          return;
        }
        long poll = Math.min(2_000_000 + waited / 4, LONGEST_POLL.toNanos());
        latch.await(Math.min(poll, limitNanos - waited), TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      throw Waits.interrupted("job " + id, e);
    } finally {
      wake(id);
    }
  }
}
