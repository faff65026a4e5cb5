package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** What every contender's job does, which is next to nothing. */
public final class Runs {
  private static final LongAdder COUNT = new LongAdder();
  private static volatile Consumer<String> action = payload -> COUNT.increment();

  private Runs() {}

  static void add(String payload) {
    action.accept(payload);
  }

  /** Has jobs do this with their payloads instead of counting. */
  public static void divert(Consumer<String> instead) {
    action = instead;
  }

  /**
   * Waits until this many jobs have run, each once, and their outcomes are committed.
   *
   * @return the {@link System#nanoTime} by which that was so
   */
  static long awaitCommitted(Contender contender, long jobs) {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).plusMillis(jobs / 5).toNanos();
    while (true) {
      // Read first: a query that finds nothing may take long to say so.
      long now = System.nanoTime();
      if (COUNT.sum() >= jobs && !contender.hasUnfinished()) {
        long ran = COUNT.sumThenReset();
        checkState(ran == jobs, "%s jobs ran, of %s.", ran, jobs);
        return now;
      }
      checkState(now - deadline < 0, "The drain stalled after %s jobs, of %s.", COUNT, jobs);
      contender.skipPoll();
      LockSupport.parkNanos(1_000_000);
    }
  }
}
