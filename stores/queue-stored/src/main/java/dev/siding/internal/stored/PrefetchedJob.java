package dev.siding.internal.stored;

import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A shared store's job on its way from the dispatcher to a worker, and back with its outcome. */
final class PrefetchedJob implements Task {
  private static final long PERMIT_NANOS = Duration.ofMillis(20).toNanos();

  final ClaimedJob claim;
  final Prefetcher prefetcher;
  private final Dispatcher dispatcher;

  /** For a suspect, when its wait for the other jobs ended. */
  long claimedAt;

  volatile @Nullable Worker worker;

  /** Whether the dispatcher has taken its outcome. */
  boolean collected;

  /** Whether this process has claimed the job again, so that this outcome is not written. */
  boolean superseded;

  /** Negative if it did not run. */
  long ranNanos = -1;

  PrefetchedJob(ClaimedJob claim, Prefetcher prefetcher, long claimedAt, Dispatcher dispatcher) {
    this.claim = claim;
    this.prefetcher = prefetcher;
    this.claimedAt = claimedAt;
    this.dispatcher = dispatcher;
  }

  @Override
  public void runOn(Worker taker) {
    long start = SystemClock.nanos();
    claim.setOutcome(Outcome.HANDED_BACK);
    try {
      if (dispatcher.mayStart(start - claimedAt) && !hasStalePermit(start)) {
        worker = taker;
        claim.prefetchedNanos = start - claimedAt;
        dispatcher.executor.run(claim, taker::starting);
        ranNanos = SystemClock.nanos() - start;
        taker.ended();
        taker.resetThread();
      }
    } finally {
      dispatcher.finished(this);
    }
  }

  /** A rate counts from the claim, so a job that starts much later could crowd the next window. */
  boolean hasStalePermit(long now) {
    return claim.row.hasRates() && now - claimedAt > PERMIT_NANOS;
  }

  boolean isRunning() {
    return worker != null && !collected;
  }

  /** Whether the job is itself inside close() or System.exit. */
  boolean isEndingProcess() {
    Worker thread = worker;
    return thread != null && (thread.replaced || thread.isExiting());
  }

  void handBack() {
    claim.setOutcome(Outcome.HANDED_BACK);
    dispatcher.finished(this);
  }

  /** For a claim that was never given to its workers. */
  void postpone(Duration delay) {
    prefetcher.expect(1);
    claim.setOutcome(new Outcome.Postponed(delay));
    dispatcher.finished(this);
  }
}
