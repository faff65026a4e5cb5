package dev.siding.internal.stored;

import dev.siding.Job;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.WorkerGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One group's share of the dispatcher's work: how far ahead to claim for it. Claims of many jobs
 * are far cheaper, but a claimed job is one that no other process can run, so the group gets only a
 * few milliseconds of work ahead. Used by the dispatcher's thread alone.
 */
final class Prefetcher {
  /** A claim that has not started in this time is handed back. */
  static final long STALE_NANOS = Duration.ofMillis(100).toNanos();

  private static final double AHEAD_NANOS = 5e6;
  private static final double SLOW_NANOS = 20e6;
  private static final int MOST_AHEAD = 2000;
  private static final double MOST_CHARACTERS_AHEAD = 8e6;

  final int group;
  final WorkerGroup workerGroup;

  /** A worker wakes the dispatcher once no more than this many claims wait. */
  private volatile int lowWater;

  private int unfinished;
  private double meanNanos = AHEAD_NANOS;
  private double meanSize = 1;

  /** Grows with the jobs just finished, so that a burst of slow ones is not taken for quick. */
  private int allowance;

  private int justFinished;
  private long lastFinish = SystemClock.nanos();

  Prefetcher(int group, WorkerGroup workerGroup) {
    this.group = group;
    this.workerGroup = workerGroup;
  }

  void handToWorkers(List<PrefetchedJob> claims) {
    expect(claims.size());
    lowWater = (workerGroup.jobs.size() + claims.size()) / 4;
    workerGroup.jobs.addAll(claims);
  }

  void expect(int claims) {
    unfinished += claims;
  }

  /** Hands claims straight back. */
  void refuse(List<PrefetchedJob> claims) {
    expect(claims.size());
    claims.forEach(PrefetchedJob::handBack);
  }

  void finished(PrefetchedJob held) {
    unfinished--;
    if (held.ranNanos >= 0) {
      justFinished++;
      meanNanos += (Math.min((double) held.ranNanos, 2.5 * SLOW_NANOS) - meanNanos) / 16;
      meanSize += (held.claim.row.spec().payload.toString().length() - meanSize) / 16;
    }
  }

  /** Whether the workers are so well supplied that a larger claim is worth a short wait. */
  boolean isWellSupplied() {
    return workerGroup.jobs.size() > lowWater;
  }

  int wanted(long now) {
    if (justFinished > 0) {
      allowance = Math.max(4 * justFinished, allowance * 3 / 4);
      justFinished = 0;
      lastFinish = now;
    } else if (now - lastFinish > STALE_NANOS) {
      allowance = 0;
    }
    double ahead =
        meanNanos > SLOW_NANOS
            ? 0
            : Math.min(
                workerGroup.size * AHEAD_NANOS / meanNanos, MOST_CHARACTERS_AHEAD / meanSize);
    return Math.max(
        0, workerGroup.size + (int) Math.min(ahead, Math.min(allowance, MOST_AHEAD)) - unfinished);
  }

  boolean isStale(long now) {
    return workerGroup.jobs.peek() instanceof PrefetchedJob first
        && now - first.claimedAt > STALE_NANOS;
  }

  /** Takes back every claim that has not started. */
  void handBackWaiting() {
    List<Job> unstarted = new ArrayList<>();
    workerGroup.jobs.drainTo(unstarted);
    for (Job task : unstarted) {
      ((PrefetchedJob) task).handBack();
      allowance = 0;
    }
  }
}
