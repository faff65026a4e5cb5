package dev.siding.internal.stored;

import dev.siding.internal.lifecycle.Suspicion;
import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Starts each job that may kill this process with no other, while keeping other work from waiting
 * for more than a few seconds at a time. Used by the dispatcher's thread alone.
 */
final class SuspectIsolation {
  private static final long WAIT_NANOS = Suspicion.WAIT.toNanos();
  private static final long ALONE_NANOS = Suspicion.ALONE.toNanos();

  /** Suspects may follow one another for this long, and then other jobs get as long. */
  private static final Duration TURN = Duration.ofSeconds(1);

  /** All that the dispatcher holds. */
  private final Set<PrefetchedJob> held;

  private @Nullable PrefetchedJob isolated;
  private boolean started;
  private boolean claimsOne;
  private long turnBegan = SystemClock.nanos() - 2 * TURN.toNanos();
  private long lastEnded = turnBegan;

  SuspectIsolation(Set<PrefetchedJob> held) {
    this.held = held;
  }

  /** Whether no other job may start now. */
  boolean isIsolating() {
    return isolated != null;
  }

  /** Suspects come in crowds, so after one the next claim is of a single job. */
  int limit(int wanted) {
    return claimsOne ? Math.min(wanted, 1) : wanted;
  }

  /** Takes the suspects out of some new claims, and returns the rest. */
  List<PrefetchedJob> withoutSuspects(List<PrefetchedJob> claimed, long now) {
    List<PrefetchedJob> rest = new ArrayList<>(claimed.size());
    for (PrefetchedJob job : claimed) {
      if (isolated != null || !Suspicion.isSuspect(job.claim.row)) {
        rest.add(job);
      } else if (mustWait(job) || !takeTurn(now)) {
        job.postpone(TURN);
      } else {
        isolated = job;
        started = false;
      }
    }
    claimsOne = isolated != null;
    return rest;
  }

  private boolean mustWait(PrefetchedJob suspect) {
    return held.stream()
        .anyMatch(
            job -> job.isRunning() && Suspicion.mustWaitFor(suspect.claim.row, job.claim.row));
  }

  private boolean takeTurn(long now) {
    if (now - lastEnded >= TURN.toNanos()) {
      turnBegan = now;
    }
    return now - turnBegan < TURN.toNanos();
  }

  /** Starts the suspect once the other jobs have ended or proved long, and ends its isolation. */
  void step(long now, boolean closing) {
    PrefetchedJob suspect = isolated;
    if (suspect == null) {
      return;
    }
    if (!started) {
      if (closing || held.stream().allMatch(job -> job == suspect || isLong(job, now))) {
        started = true;
        suspect.claimedAt = now;
        suspect.prefetcher.handToWorkers(List.of(suspect));
      }
    } else if (!held.contains(suspect) || now - suspect.claimedAt > ALONE_NANOS) {
      isolated = null;
      lastEnded = now;
    }
  }

  /** A job that has ended is long too, if its outcome must wait for its own transaction. */
  private static boolean isLong(PrefetchedJob job, long now) {
    return job.claim.isDeferred() || (job.worker != null && now - job.claimedAt > WAIT_NANOS);
  }
}
