package dev.siding.internal.stored;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.WorkerGroup;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One group's share of the dispatcher's work: how far ahead to claim for it. Claims of many jobs
 * are far cheaper, but a claimed job is one that no other process can run, so the group gets only a
 * few milliseconds of work ahead, and enough to last until the next claim is back. Used by the
 * dispatcher's thread alone.
 */
final class Prefetcher {
  /** A claim that has not started in this time is handed back. */
  static final long STALE_NANOS = Duration.ofMillis(100).toNanos();

  private static final double AHEAD_NANOS = 5e6;
  private static final double SLOW_NANOS = 20e6;
  private static final int MOST_AHEAD = 2000;
  private static final double MOST_CHARACTERS_AHEAD = 8e6;

  /** One claim may just have left when a job ends, and the next takes as long again. */
  private static final double CLAIMS_AHEAD = 2.5;

  /** Well short of {@link #STALE_NANOS}. */
  private static final double MOST_CLAIM_NANOS = 25e6;

  private static final double LONGEST_JOB_NANOS = 10e9;

  /** A rate's permit is spent at the claim, so jobs with rates must start soon after theirs. */
  private static final long AFTER_RATED_NANOS = Duration.ofSeconds(1).toNanos();

  final int group;
  final WorkerGroup workerGroup;

  /** A worker wakes the dispatcher once no more than this many claims wait. */
  private volatile int lowWater;

  /** The highest priority number among the claims that may still wait. */
  private int leastUrgent = Integer.MIN_VALUE;

  /** Whether the first that waits may not be the oldest. */
  private boolean reordered;

  private int unfinished;

  /** Of recent jobs, with slow ones cut short so that one of them is soon forgotten. */
  private double meanNanos = AHEAD_NANOS;

  private double fullMeanNanos = AHEAD_NANOS;

  /** How long a claim takes, there and back. */
  private double claimNanos;

  private long lastRated = SystemClock.nanos() - AFTER_RATED_NANOS;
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
    lowWater =
        Math.max((workerGroup.jobs.size() + claims.size()) / 4, (int) (1.5 * jobsPerClaim()));
    if (workerGroup.jobs.isEmpty()) {
      leastUrgent = Integer.MIN_VALUE;
      reordered = false;
    }
    boolean overtakes = false;
    int waitingLeastUrgent = leastUrgent;
    for (PrefetchedJob job : claims) {
      overtakes |= job.claim.row.options().priority() < waitingLeastUrgent;
      leastUrgent = Math.max(leastUrgent, job.claim.row.options().priority());
      lastRated = job.claim.row.hasRates() ? job.claimedAt : lastRated;
    }
    workerGroup.jobs.addAll(overtakes ? urgentFirst(claims) : claims);
  }

  /**
   * These and the claims that wait, by priority within each named queue. Queues keep their turns.
   */
  private List<PrefetchedJob> urgentFirst(List<PrefetchedJob> claims) {
    reordered = true;
    List<PrefetchedJob> all = takeWaiting();
    all.addAll(claims);
    Map<String, Deque<PrefetchedJob>> byQueue =
        all.stream()
            .sorted(Comparator.comparingInt(job -> job.claim.row.options().priority()))
            .collect(
                Collectors.groupingBy(
                    job -> job.claim.row.queue(), Collectors.toCollection(ArrayDeque::new)));
    return all.stream()
        .map(job -> requireNonNull(byQueue.get(job.claim.row.queue())).remove())
        .toList();
  }

  private List<PrefetchedJob> takeWaiting() {
    List<Job> waiting = new ArrayList<>();
    workerGroup.jobs.drainTo(waiting);
    return new ArrayList<>(Lists.transform(waiting, job -> (PrefetchedJob) job));
  }

  void claimTook(long nanos) {
    claimNanos += (Math.min((double) nanos, MOST_CLAIM_NANOS) - claimNanos) / 4;
  }

  /** How many jobs the workers get through while one claim is under way. */
  private double jobsPerClaim() {
    return workerGroup.size * claimNanos / Math.max(1, fullMeanNanos);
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
      fullMeanNanos += (Math.min((double) held.ranNanos, LONGEST_JOB_NANOS) - fullMeanNanos) / 16;

      meanSize += (size(held.claim) - meanSize) / 16;
    }
  }

  /** The characters that a job keeps in memory until its outcome is written. */
  private static int size(ClaimedJob claim) {
    // A stack trace is held as frames, as text, and as the record that is made of it.
    int failure =
        claim.outcome() instanceof Outcome.Failed failed
            ? 3 * failed.error().stackTrace().length()
            : 0;
    return claim.row.spec().payload.toString().length() + failure;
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
    double forLargerClaims =
        meanNanos > SLOW_NANOS ? 0 : workerGroup.size * AHEAD_NANOS / meanNanos;
    double forRoundTrips = now - lastRated < AFTER_RATED_NANOS ? 0 : CLAIMS_AHEAD * jobsPerClaim();
    double ahead = Math.min(forLargerClaims + forRoundTrips, MOST_CHARACTERS_AHEAD / meanSize);
    return Math.max(
        0, workerGroup.size + (int) Math.min(ahead, Math.min(allowance, MOST_AHEAD)) - unfinished);
  }

  boolean isStale(long now) {
    Stream<Job> oldest =
        reordered ? workerGroup.jobs.stream() : Stream.ofNullable(workerGroup.jobs.peek());
    return oldest.anyMatch(job -> now - ((PrefetchedJob) job).claimedAt > STALE_NANOS);
  }

  /** Takes back every claim that has not started. */
  void handBackWaiting() {
    for (PrefetchedJob job : takeWaiting()) {
      job.handBack();
      allowance = 0;
    }
  }
}
