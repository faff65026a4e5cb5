package dev.siding.internal.threaded;

import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Outcome;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A shared store's job on its way from the dispatcher to a worker, and back with its outcome. */
final class Held implements Task {
  final Claim claim;
  final Shift shift;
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

  Held(Claim claim, Shift shift, long claimedAt, Dispatcher dispatcher) {
    this.claim = claim;
    this.shift = shift;
    this.claimedAt = claimedAt;
    this.dispatcher = dispatcher;
  }

  @Override
  public void runOn(Worker taker) {
    long start = System.nanoTime();
    claim.settleAs(Outcome.HANDED_BACK);
    try {
      if (dispatcher.mayStart(start - claimedAt)) {
        worker = taker;
        claim.heldNanos = start - claimedAt;
        claim.run(dispatcher.engine, taker::starting);
        ranNanos = System.nanoTime() - start;
        taker.ended();
        taker.tidy();
      }
    } finally {
      dispatcher.finished(this);
    }
  }

  boolean isRunning() {
    return worker != null && !collected;
  }

  /** Whether the job is itself inside close() or System.exit. */
  boolean isEndingProcess() {
    Worker thread = worker;
    return thread != null && (thread.excused || thread.isExiting());
  }

  void handBack() {
    claim.settleAs(Outcome.HANDED_BACK);
    dispatcher.finished(this);
  }

  /** For a claim that was never given to its shift. */
  void postpone(Duration delay) {
    shift.expect(1);
    claim.settleAs(new Outcome.Postponed(delay));
    dispatcher.finished(this);
  }
}
