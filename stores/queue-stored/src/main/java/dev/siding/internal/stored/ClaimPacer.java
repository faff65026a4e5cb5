package dev.siding.internal.stored;

import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a short wait makes the dispatcher's next transaction worth more. Not thread-safe.
 */
final class ClaimPacer {
  static final long LONGEST_WAIT_NANOS = Duration.ofMillis(5).toNanos();
  private static final long LONGEST_REST_NANOS = Duration.ofMillis(2).toNanos();
  private static final long SHORTEST_DEFERRAL_NANOS = Duration.ofMillis(1).toNanos();

  private long lastEnded = SystemClock.nanos();
  private long lastTook;
  private long restNanos;
  private long deferralNanos = SHORTEST_DEFERRAL_NANOS;

  /** The first coordinated job to end since the last transaction, and when it was collected. */
  private @Nullable PrefetchedJob firstEnded;

  private long firstEndedAt;

  void jobEnded(PrefetchedJob job, long now) {
    if (firstEnded == null && job.claim.row.isCoordinated()) {
      firstEnded = job;
      firstEndedAt = now;
    }
  }

  /** Zero or less if there is no reason to wait. */
  long nanosToWait(
      long now, boolean wellSupplied, boolean closing, Collection<PrefetchedJob> unfinished) {
    long pause = lastEnded + (wellSupplied ? LONGEST_WAIT_NANOS : closing ? 0 : restNanos) - now;
    PrefetchedJob first = firstEnded;
    if (pause > 0 || closing || first == null) {
      return pause;
    }
    // Jobs that a limit let go together end almost together. Those that just missed this
    // transaction would wait for the whole of it.
    long forOthers = firstEndedAt + Math.min(lastTook / 3, LONGEST_WAIT_NANOS) - now;
    return forOthers > 0 && unfinished.stream().anyMatch(job -> job.claimedAt == first.claimedAt)
        ? forOthers
        : 0;
  }

  /** How much longer to leave outcomes whose rows another transaction had locked. */
  long nanosToRetryDeferred(long now) {
    return lastEnded + deferralNanos - now;
  }

  /**
   * @param caughtUpWithPusher whether no job is left and this process is pushing, so that claiming
   *     each job alone would slow every push
   */
  void transactionEnded(long began, long ended, boolean caughtUpWithPusher, boolean leftOutcomes) {
    lastEnded = ended;
    lastTook = ended - began;
    firstEnded = null;
    restNanos = caughtUpWithPusher ? Math.min(8 * lastTook, LONGEST_REST_NANOS) : 0;
    deferralNanos =
        leftOutcomes
            ? Math.min(2 * deferralNanos, Prefetcher.STALE_NANOS)
            : SHORTEST_DEFERRAL_NANOS;
  }
}
