package dev.siding.internal.threaded;

import dev.siding.JobOptions;
import dev.siding.internal.Alarms;
import dev.siding.internal.Log;
import dev.siding.internal.ShutdownHook;
import dev.siding.internal.Waits;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.JobRescuer;
import dev.siding.internal.engine.Leases;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * The one thread that trades with a shared store for a process's workers: it writes the outcomes
 * that have piled up and claims the next jobs in the same transaction. If that fails, the write is
 * tried again, never the jobs.
 */
final class Dispatcher implements Store.Listener {
  private static final long LONGEST_HOLD_BACK_NANOS = Duration.ofMillis(5).toNanos();

  private static final long LONGEST_REST_NANOS = Duration.ofMillis(2).toNanos();

  /** From this many outcomes on, a second commit costs less than waiting for one server process. */
  private static final int WORTH_SPLITTING = 200;

  private static final Executor SIDE =
      Executors.newCachedThreadPool(work -> Alarms.daemon("siding-outcomes", work));

  /** How long a job waits that is still running here under an earlier claim. */
  private static final Duration UNTIL_STOPPED = Duration.ofSeconds(1);

  final Engine engine;

  private final Leases leases;
  private final JobRescuer rescuer;
  private final Crews crews;
  private final Agenda agenda;
  private final Lookout lookout;
  private final List<Shift> shifts = new ArrayList<>();
  private final Set<Held> held = ConcurrentHashMap.newKeySet();
  private final Suspects suspects = new Suspects(held);

  /** By id, the jobs whose outcomes have yet to be collected. */
  private final Map<Long, Held> unfinished = new HashMap<>();

  private final ConcurrentLinkedQueue<Held> finished = new ConcurrentLinkedQueue<>();
  private final List<Held> unwritten = new ArrayList<>();
  private final Every check = new Every(Duration.ofMillis(500));
  private final Every reconciliation;
  private final Routine routine;
  private final boolean inParallel;
  private final BooleanSupplier pushing;

  private Runnable afterwards = () -> {};
  private boolean hasNewOutcomes;
  private long lastExchange = System.nanoTime();
  private long lastSuccess = System.nanoTime();
  private long restNanos;

  /** Whether an exchange has failed, perhaps after it had claimed jobs. */
  private boolean answerLost;

  private volatile boolean finishing;
  private volatile boolean onlyRunningLeft;

  Dispatcher(
      Engine engine,
      Leases leases,
      JobRescuer rescuer,
      Crews crews,
      List<Pool<Task>> pools,
      SharedStore store,
      BooleanSupplier pushing) {
    this.pushing = pushing;
    inParallel = store.writesInParallel();
    this.engine = engine;
    this.leases = leases;
    this.rescuer = rescuer;
    this.crews = crews;
    agenda = new Agenda(crews);
    lookout = new Lookout(engine, agenda, store.pollInterval());
    reconciliation = new Every(leases.lease);
    pools.forEach(pool -> shifts.add(new Shift(shifts.size(), pool)));
    routine =
        new Routine(
            "dispatcher",
            "claim jobs or write their outcomes",
            Duration.ofSeconds(1),
            this::step,
            () -> afterwards.run());
  }

  void start(Runnable whenStopped) {
    afterwards = whenStopped;
    routine.thread.start();
  }

  void wake() {
    routine.wake();
  }

  /** After a long freeze the claim may be another's. */
  boolean mayStart(long waitedNanos) {
    return !engine.runner.closing && leases.isFresh() && waitedNanos < leases.lease.toNanos() / 2;
  }

  void finished(Held job) {
    finished.add(job);
    if (!job.shift.isWellSupplied()) {
      wake();
    }
  }

  private long step() {
    boolean last = finishing;
    if (last && System.nanoTime() - lastSuccess > leases.lease.toNanos()) {
      routine.stop();
    }
    boolean closing = engine.runner.closing;
    if (closing) {
      shifts.forEach(Shift::recall);
    } else if (lookout.look(!held.isEmpty())) {
      recallPaused();
    }
    collect(closing);
    long wait = trade(closing);
    if (check.isDue()) {
      checkRunning();
    }
    // An idle process asks the store nothing more for this.
    if (!closing
        && reconciliation.isDue()
        && (answerLost || !held.isEmpty() || rescuer.isNamedByRows())) {
      reconcile();
    }
    lastSuccess = System.nanoTime();
    if (last && held.isEmpty()) {
      routine.stop();
    }
    onlyRunningLeft =
        last && wait > 0 && !held.isEmpty() && unwritten.isEmpty() && finished.isEmpty();
    return Math.min(wait, closing ? Shift.STALE_NANOS : lookout.nanosToNextLook());
  }

  /** Only for the dispatcher's thread, where no claim can be under way. */
  void reconcile() {
    rescuer.reconcile(held.stream().map(job -> job.claim).toList());
    answerLost = false;
    reconciliation.done();
  }

  private void recallPaused() {
    for (Shift shift : shifts) {
      if (agenda.isAnyPaused()
          && shift.pool.source.stream()
              .anyMatch(task -> agenda.isPaused(((Held) task).claim.row.queue()))) {
        shift.recall();
      }
    }
  }

  private void collect(boolean closing) {
    long now = System.nanoTime();
    shifts.stream().filter(shift -> shift.isStale(now)).forEach(Shift::recall);
    for (Held job = finished.poll(); job != null; job = finished.poll()) {
      job.collected = true;
      job.shift.finished(job);
      agenda.released(job.claim.row.queue());
      unfinished.remove(job.claim.row.id(), job);
      if (job.superseded) {
        held.remove(job);
      } else {
        unwritten.add(job);
        hasNewOutcomes = true;
      }
    }
    suspects.step(now, closing);
  }

  /** Returns how long to wait before the next step. */
  private long trade(boolean closing) {
    long now = System.nanoTime();
    long sinceExchange = now - lastExchange;
    boolean supplied = shifts.stream().anyMatch(Shift::isWellSupplied);
    long holdBack = supplied ? LONGEST_HOLD_BACK_NANOS : closing ? 0 : restNanos;
    if (sinceExchange < holdBack) {
      return holdBack - sinceExchange;
    }
    Map<String, Integer> shares =
        closing || suspects.isIsolating() || !leases.isFresh() ? Map.of() : shares(now);
    if (shares.isEmpty()
        && !hasNewOutcomes
        && (unwritten.isEmpty() || sinceExchange < Shift.STALE_NANOS)) {
      return supplied
          ? LONGEST_HOLD_BACK_NANOS
          : held.isEmpty() ? Long.MAX_VALUE : Shift.STALE_NANOS / 2;
    }
    exchange(shares);
    // Having caught up with a busy pusher, it would trade for each job, and slow every push.
    boolean caughtUp = shifts.stream().noneMatch(shift -> agenda.hasReady(shift.crew));
    restNanos =
        caughtUp && pushing.getAsBoolean()
            ? Math.min(8 * (lastExchange - now), LONGEST_REST_NANOS)
            : 0;
    return 0;
  }

  private void exchange(Map<String, Integer> shares) {
    List<Claim> outcomes = unwritten.stream().map(job -> job.claim).toList();
    CompletableFuture<?> aside =
        inParallel
                && !shares.isEmpty()
                && outcomes.size() >= WORTH_SPLITTING
                // A job that is handed back must be in line again before the next claim.
                && outcomes.stream()
                    .noneMatch(claim -> claim.outcome() instanceof Outcome.HandedBack)
            ? CompletableFuture.runAsync(() -> engine.settle(outcomes), SIDE)
            : null;
    List<Claim> claims;
    try {
      claims = engine.exchange(aside == null ? outcomes : List.of(), shares, leases.worker, agenda);
    } catch (RuntimeException | Error e) {
      answerLost = true;
      reconciliation.hasten();
      if (aside != null) {
        aside.exceptionally(same -> null).join();
      }
      throw e;
    }
    lastExchange = System.nanoTime();
    if (!claims.isEmpty()) {
      distribute(claims);
    }
    // If that failed, the outcomes stay for the next exchange.
    if (aside == null || aside.handle((result, failure) -> failure == null).join()) {
      hasNewOutcomes = false;
      unwritten.removeIf(job -> !job.claim.isDeferred() && held.remove(job));
    }
  }

  private Map<String, Integer> shares(long now) {
    Map<String, Integer> shares = new LinkedHashMap<>();
    for (Shift shift : shifts) {
      shares.putAll(agenda.shares(shift.crew, suspects.limit(shift.wanted(now))));
    }
    return shares;
  }

  private void distribute(List<Claim> claims) {
    List<Held> jobs = new ArrayList<>(claims.size());
    for (Claim claim : claims) {
      Held job = new Held(claim, shifts.get(crews.crewOf(claim.row.queue())), lastExchange, this);
      held.add(job);
      Held earlier = unfinished.putIfAbsent(claim.row.id(), job);
      if (earlier == null) {
        jobs.add(job);
      } else {
        // After a restore the two claims can have one token, so only the later may write.
        earlier.superseded = true;
        earlier.claim.stop(Claim.Stop.TAKEN_BACK);
        job.postpone(UNTIL_STOPPED);
      }
    }
    Map<Shift, List<Held>> byShift =
        suspects.sift(jobs, lastExchange).stream().collect(Collectors.groupingBy(job -> job.shift));
    if (suspects.isIsolating()) {
      byShift.forEach(Shift::refuse);
      shifts.forEach(Shift::recall);
    } else {
      byShift.forEach(Shift::give);
    }
  }

  /** Learns of cancels in other processes, and of jobs that were taken from this one. */
  private void checkRunning() {
    long now = System.nanoTime();
    List<Claim> running =
        held.stream()
            .filter(job -> now - job.claimedAt > Shift.STALE_NANOS)
            .map(job -> job.claim)
            .toList();
    if (!running.isEmpty()) {
      rescuer.check(running);
    }
    check.done();
  }

  /**
   * Called by a timer, since a dispatcher that is cut off from the store may be stuck in a call.
   */
  void stopLimitedJobs() {
    List<Long> interrupted = new ArrayList<>();
    for (Held job : held) {
      JobOptions options = job.claim.row.options();
      if (!options.ordered().isEmpty() || !options.concurrency().isEmpty()) {
        boolean returned = job.ranNanos >= 0;
        job.claim.stop(Claim.Stop.TAKEN_BACK);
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
      Alarms.daemon("siding-report", () -> Log.warn(message)).start();
    }
  }

  void stopCancelled(Row row) {
    held.forEach(job -> job.claim.cancelIfHolds(row));
  }

  /** Interrupts every job but those that are themselves inside close() or System.exit. */
  void takeBackRunning() {
    for (Held job : held) {
      if (!job.isEndingProcess()) {
        job.claim.stop(Claim.Stop.TAKEN_BACK);
      }
    }
  }

  /** Whether this process is shutting down, and not at the call of one of its jobs. */
  boolean isShutDownFromOutside() {
    return (engine.runner.closing || ShutdownHook.isJvmExiting())
        && held.stream().noneMatch(Held::isEndingProcess);
  }

  /**
   * Has the dispatcher stop once it holds nothing. False if outcomes were still unwritten at the
   * limit.
   */
  boolean finish(Duration limit) {
    finishing = true;
    wake();
    long deadline = System.nanoTime() + limit.toNanos();
    while (routine.thread.isAlive() && !onlyRunningLeft && Waits.pause(deadline)) {}
    return held.isEmpty() || onlyRunningLeft;
  }

  @Override
  public void heard(String queue, long due) {
    lookout.heard(queue, due);
    wake();
  }

  @Override
  public void heardOfChange() {
    lookout.heardOfChange();
    wake();
  }
}
