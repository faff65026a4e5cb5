package dev.siding.internal.stored;

import dev.siding.JobOptions;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.maintenance.JobRescuer;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * All that this process has claimed and not yet written the outcome of, and the ways to stop them.
 */
final class ClaimedJobs {
  final Set<PrefetchedJob> all = ConcurrentHashMap.newKeySet();

  /** Learns of cancels in other processes, and of jobs that were taken from this one. */
  void check(JobRescuer rescuer) {
    long now = SystemClock.nanos();
    List<ClaimedJob> running =
        all.stream()
            .filter(job -> now - job.claimedAt > Prefetcher.STALE_NANOS)
            .map(job -> job.claim)
            .toList();
    if (!running.isEmpty()) {
      rescuer.check(running);
    }
  }

  /**
   * Called by a timer, since a dispatcher that is cut off from the store may be stuck in a call.
   */
  void stopLimited() {
    List<Long> interrupted = new ArrayList<>();
    for (PrefetchedJob job : all) {
      JobOptions options = job.claim.row.options();
      if (!options.ordered().isEmpty() || !options.concurrency().isEmpty()) {
        boolean returned = job.ranNanos >= 0;
        job.claim.stop(ClaimedJob.Stop.TAKEN_BACK);
        if (!returned && job.worker != null) {
          interrupted.add(job.claim.row.id());
        }
      }
    }
    if (!interrupted.isEmpty()) {
      String message =
          "This process could not renew its lease in time, so it interrupted its jobs that must not"
              + " overlap others. They will run again: "
              + interrupted;
      // The log may block, and the timer's thread serves every job.
      SharedTimer.runAside(() -> Log.warn(message));
    }
  }

  void stopCancelled(JobRow row) {
    all.forEach(job -> job.claim.cancelIfHolds(row));
  }

  /** Interrupts every job but those that are themselves inside close() or System.exit. */
  void takeBackAll() {
    for (PrefetchedJob job : all) {
      if (!job.isEndingProcess()) {
        job.claim.stop(ClaimedJob.Stop.TAKEN_BACK);
      }
    }
  }

  boolean isAnyEndingProcess() {
    return all.stream().anyMatch(PrefetchedJob::isEndingProcess);
  }
}
