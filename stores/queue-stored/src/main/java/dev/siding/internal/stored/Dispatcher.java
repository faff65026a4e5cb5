package dev.siding.internal.stored;

import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.JobExecutor;
import dev.siding.internal.execution.OutcomeWriter;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.maintenance.JobRescuer;
import dev.siding.internal.maintenance.Leases;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Waits;
import dev.siding.internal.worker.BackgroundLoop;
import dev.siding.internal.worker.Interval;
import dev.siding.internal.worker.WorkerGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * The one thread that feeds a process's workers from a shared store: it writes the outcomes that
 * have piled up and claims the next jobs in the same transaction. If that fails, the write is tried
 * again, never the jobs.
 */
final class Dispatcher implements Store.Listener {

  /** From this many outcomes on, a second commit costs less than waiting for one server process. */
  private static final int WORTH_SPLITTING = 200;

  private static final Executor PARALLEL_WRITES =
      Executors.newCachedThreadPool(work -> SharedTimer.daemon("siding-outcomes", work));

  /** How long a job waits that is still running here under an earlier claim. */
  private static final Duration UNTIL_STOPPED = Duration.ofSeconds(1);

  private final ExecutionConfig config;
  private final JobClaimer claimer;
  private final OutcomeWriter outcomeWriter;
  final JobExecutor executor;

  private final Leases leases;
  private final JobRescuer rescuer;
  private final WorkerAllocation allocation;
  private final ReadyQueues readyQueues;
  private final Poller poller;
  private final ClaimPacer pacer = new ClaimPacer();
  private final List<Prefetcher> prefetchers = new ArrayList<>();
  final ClaimedJobs claimed = new ClaimedJobs();
  private final SuspectIsolation suspects = new SuspectIsolation(claimed.all);

  /** By id, the jobs whose outcomes have yet to be collected. */
  private final Map<Long, PrefetchedJob> unfinished = new HashMap<>();

  private final ConcurrentLinkedQueue<PrefetchedJob> finished = new ConcurrentLinkedQueue<>();
  private final List<PrefetchedJob> unwritten = new ArrayList<>();
  private final Interval check = new Interval(Duration.ofMillis(500));
  private final Interval reconciliation;
  private final BackgroundLoop loop;
  private final boolean inParallel;
  private final BooleanSupplier pushing;

  private Runnable afterwards = () -> {};
  private boolean hasNewOutcomes;
  private long lastClaim = SystemClock.nanos();

  private long lastSuccess = SystemClock.nanos();

  /** Whether a claim has failed, perhaps after it had claimed jobs. */
  private boolean answerLost;

  private volatile boolean finishing;
  private volatile boolean onlyRunningLeft;

  Dispatcher(
      Engine engine,
      Leases leases,
      JobRescuer rescuer,
      WorkerAllocation allocation,
      List<WorkerGroup> workerGroups,
      SharedStore store,
      BooleanSupplier pushing) {
    this.pushing = pushing;
    inParallel = store.traits().writesInParallel();
    this.config = engine.config;
    this.claimer = engine.claimer;
    this.outcomeWriter = engine.outcomes;
    this.executor = engine.executor;

    this.leases = leases;
    this.rescuer = rescuer;
    this.allocation = allocation;
    readyQueues = engine.readyQueues;
    poller = new Poller(engine, store.traits().pollInterval());
    reconciliation = new Interval(leases.lease);
    workerGroups.forEach(
        workerGroup -> prefetchers.add(new Prefetcher(prefetchers.size(), workerGroup)));
    loop =
        new BackgroundLoop(
            "dispatcher",
            "claim jobs or write their outcomes",
            Duration.ofSeconds(1),
            this::step,
            () -> afterwards.run());
  }

  void start(Runnable whenStopped) {
    afterwards = whenStopped;
    loop.thread.start();
  }

  void wake() {
    loop.wake();
  }

  /** After a long freeze the claim may be another's. */
  boolean mayStart(long waitedNanos) {
    return !config.closing && leases.isFresh() && waitedNanos < leases.lease.toNanos() / 2;
  }

  void finished(PrefetchedJob job) {
    finished.add(job);
    if (!job.prefetcher.isWellSupplied()) {
      wake();
    }
  }

  private long step() {
    boolean last = finishing;
    if (last && SystemClock.nanos() - lastSuccess > leases.lease.toNanos()) {
      loop.stop();
    }
    boolean closing = config.closing;
    if (closing) {
      prefetchers.forEach(Prefetcher::handBackWaiting);
    } else if (poller.poll(!claimed.all.isEmpty())) {
      handBackPaused();
    }
    collect(closing);
    long wait = dispatch(closing);
    if (check.isDue()) {
      claimed.check(rescuer);
      check.done();
    }
    // An idle process asks the store nothing more for this.
    if (!closing
        && reconciliation.isDue()
        && (answerLost || !claimed.all.isEmpty() || rescuer.isNamedByRows())) {
      reconcile();
    }
    lastSuccess = SystemClock.nanos();
    if (last && claimed.all.isEmpty()) {
      loop.stop();
    }
    onlyRunningLeft =
        last && wait > 0 && !claimed.all.isEmpty() && unwritten.isEmpty() && finished.isEmpty();
    return Math.min(wait, closing ? Prefetcher.STALE_NANOS : poller.nanosToNextPoll());
  }

  /** Only for the dispatcher's thread, where no claim can be under way. */
  void reconcile() {
    rescuer.reconcile(claimed.all.stream().map(job -> job.claim).toList());
    answerLost = false;
    reconciliation.done();
  }

  private void handBackPaused() {
    for (Prefetcher prefetcher : prefetchers) {
      if (readyQueues.isAnyPaused()
          && prefetcher.workerGroup.jobs.stream()
              .anyMatch(task -> readyQueues.isPaused(((PrefetchedJob) task).claim.row.queue()))) {
        prefetcher.handBackWaiting();
      }
    }
  }

  private void collect(boolean closing) {
    long now = SystemClock.nanos();
    prefetchers.stream()
        .filter(prefetcher -> prefetcher.isStale(now))
        .forEach(Prefetcher::handBackWaiting);
    for (PrefetchedJob job = finished.poll(); job != null; job = finished.poll()) {
      job.collected = true;
      job.prefetcher.finished(job);
      readyQueues.released(job.claim.row.queue());
      unfinished.remove(job.claim.row.id(), job);
      if (job.superseded) {
        claimed.all.remove(job);
      } else {
        unwritten.add(job);
        hasNewOutcomes = true;
        pacer.jobEnded(job, now);
        // A claim adds no round trip to an outcome's, and may find a job that this one lets go, or
        // one whose notification is still on its way.
        if (job.claim.row.isCoordinated() || !readyQueues.hasReady(job.prefetcher.group)) {
          readyQueues.onJobAvailable(job.claim.row.queue(), Store.NOW);
        }
      }
    }
    suspects.step(now, closing);
  }

  /** Returns how long to wait before the next step. */
  private long dispatch(boolean closing) {
    long now = SystemClock.nanos();

    boolean supplied = prefetchers.stream().anyMatch(Prefetcher::isWellSupplied);
    long wait = pacer.nanosToWait(now, supplied, closing, unfinished.values());
    if (wait > 0) {
      return wait;
    }
    Map<String, Integer> shares =
        closing || suspects.isIsolating() || !leases.isFresh() ? Map.of() : shares(now);
    if (shares.isEmpty() && !hasNewOutcomes) {
      if (unwritten.isEmpty()) {
        return supplied
            ? ClaimPacer.LONGEST_WAIT_NANOS
            : claimed.all.isEmpty() ? Long.MAX_VALUE : Prefetcher.STALE_NANOS / 2;
      }
      if (pacer.nanosToRetryDeferred(now) > 0) {
        return pacer.nanosToRetryDeferred(now);
      }
    }
    completeAndClaim(shares);
    prefetchers.forEach(prefetcher -> prefetcher.claimTook(lastClaim - now));
    boolean caughtUp =
        prefetchers.stream().noneMatch(prefetcher -> readyQueues.hasReady(prefetcher.group));
    pacer.transactionEnded(
        now, lastClaim, caughtUp && pushing.getAsBoolean(), !unwritten.isEmpty());
    return 0;
  }

  private void completeAndClaim(Map<String, Integer> shares) {
    List<ClaimedJob> outcomes = unwritten.stream().map(job -> job.claim).toList();
    CompletableFuture<?> parallelWrite =
        inParallel
                && !shares.isEmpty()
                && outcomes.size() >= WORTH_SPLITTING
                // A job that is handed back must be ready again before the next claim.
                && outcomes.stream()
                    .noneMatch(claim -> claim.outcome() instanceof Outcome.HandedBack)
            ? CompletableFuture.runAsync(() -> outcomeWriter.write(outcomes), PARALLEL_WRITES)
            : null;
    List<ClaimedJob> claims;
    try {
      claims =
          claimer.completeAndClaim(
              parallelWrite == null ? outcomes : List.of(), shares, leases.worker);
    } catch (RuntimeException | Error e) {
      answerLost = true;
      poller.onChange();
      reconciliation.makeDue();
      if (parallelWrite != null) {
        parallelWrite.exceptionally(same -> null).join();
      }
      throw e;
    }
    lastClaim = SystemClock.nanos();
    if (!claims.isEmpty()) {
      distribute(claims);
    }
    // If that failed, the outcomes stay for the next claim.
    if (parallelWrite == null
        || parallelWrite.handle((result, failure) -> failure == null).join()) {
      hasNewOutcomes = false;
      unwritten.removeIf(job -> !job.claim.isDeferred() && claimed.all.remove(job));
    }
  }

  private Map<String, Integer> shares(long now) {
    Map<String, Integer> shares = new LinkedHashMap<>();
    for (Prefetcher prefetcher : prefetchers) {
      shares.putAll(readyQueues.shares(prefetcher.group, suspects.limit(prefetcher.wanted(now))));
    }
    return shares;
  }

  private void distribute(List<ClaimedJob> claims) {
    List<PrefetchedJob> jobs = new ArrayList<>(claims.size());
    for (ClaimedJob claim : claims) {
      PrefetchedJob job =
          new PrefetchedJob(
              claim, prefetchers.get(allocation.groupOf(claim.row.queue())), lastClaim, this);
      claimed.all.add(job);
      PrefetchedJob earlier = unfinished.putIfAbsent(claim.row.id(), job);
      if (earlier == null) {
        jobs.add(job);
      } else {
        // After a restore the two claims can have one token, so only the later may write.
        earlier.superseded = true;
        earlier.claim.stop(ClaimedJob.Stop.TAKEN_BACK);
        job.postpone(UNTIL_STOPPED);
      }
    }
    Map<Prefetcher, List<PrefetchedJob>> byGroup =
        suspects.withoutSuspects(jobs, lastClaim).stream()
            .collect(Collectors.groupingBy(job -> job.prefetcher));
    if (suspects.isIsolating()) {
      byGroup.forEach(Prefetcher::refuse);
      prefetchers.forEach(Prefetcher::handBackWaiting);
    } else {
      byGroup.forEach(Prefetcher::handToWorkers);
    }
  }

  /**
   * Has the dispatcher stop once it holds nothing. False if outcomes were still unwritten at the
   * limit.
   */
  boolean finish(Duration limit) {
    finishing = true;
    wake();
    long deadline = SystemClock.nanos() + limit.toNanos();
    while (loop.thread.isAlive() && !onlyRunningLeft && Waits.pause(deadline)) {}
    return claimed.all.isEmpty() || onlyRunningLeft;
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    poller.onJobAvailable(queue, due);
    wake();
  }

  @Override
  public void onChange() {
    poller.onChange();
    wake();
  }
}
