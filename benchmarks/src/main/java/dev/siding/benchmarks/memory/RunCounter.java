package dev.siding.benchmarks.memory;

import static com.google.common.base.Preconditions.checkState;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Work that only counts its runs. A latch would have all workers fight over one word, so they add
 * to a striped counter, which the pusher looks at between naps.
 */
final class RunCounter implements Work, Callable<Long>, Supplier<Long> {
  private final LongAdder runs = new LongAdder();

  @Override
  public void run() {
    runs.increment();
  }

  @Override
  public Long call() {
    return get();
  }

  @Override
  public Long get() {
    run();
    return 1L;
  }

  void await(long expected) {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (runs.sum() < expected && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(100_000);
    }
    checkState(runs.sum() == expected, "%s jobs ran, of %s.", runs, expected);
  }

  void awaitAndReset(long expected) {
    await(expected);
    runs.reset();
  }
}
