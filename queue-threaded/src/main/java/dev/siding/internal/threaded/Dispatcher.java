package dev.siding.internal.threaded;

import dev.siding.JobOptions;
import dev.siding.internal.Alarms;
import dev.siding.internal.Waits;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Leases;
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
import org.jspecify.annotations.Nullable;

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

  /** How long to claim nothing, so that the running jobs end and a suspect can run alone. */
  private static final long FIRST_PATIENCE_NANOS = Duration.ofSeconds(1).toNanos();

  final Engine engine;

  private final Leases leases;
  private final Crews crews;
  private final Agenda agenda;
  private final Lookout lookout;
  private final List<Shift> shifts = new ArrayList<>();
  private final Set<Held> held = ConcurrentHashMap.newKeySet();
  private final ConcurrentLinkedQueue<Held> finished = new ConcurrentLinkedQueue<>();
  private final List<Held> unwritten = new ArrayList<>();
  private final Every check = new Every(Duration.ofMillis(500));
  private final Every strayHunt;
  private final Routine routine;
  private final boolean inParallel;
  private final BooleanSupplier pushing;

  private Runnable afterwards = () -> {};
  private boolean hasNewOutcomes;
  private long lastExchange = System.nanoTime();
  private long lastSuccess = System.nanoTime();
  private long restNanos;

  /** How many more times to look for jobs that an exchange claimed before its answer was lost. */
  private int strayHuntsLeft;

  /** A job that may kill this process, and so runs with no other. */
  private @Nullable Held suspect;

  private boolean suspectStarted;
  private long suspectPatienceNanos = FIRST_PATIENCE_NANOS;

  /** Suspects come in crowds, so after one the next claim is of a single job. */
  private boolean wary;

  private volatile boolean finishing;
  private volatile boolean onlyRunningLeft;

  Dispatcher(
      Engine engine,
      Leases leases,
      Crews crews,
      List<Pool<Task>> pools,
      SharedStore store,
      BooleanSupplier pushing) {
    this.pushing = pushing;
    inParallel = store.writesInParallel();
    this.engine = engine;
    this.leases = leases;
    this.crews = crews;
    agenda = new Agenda(crews);
    lookout = new Lookout(engine, agenda, store.pollInterval());
    strayHunt = new Every(leases.lease);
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
    if (strayHuntsLeft > 0 && strayHunt.isDue()) {
      leases.handBackAllBut(
          held.stream().map(job -> job.claim.row.id()).collect(Collectors.toSet()));
      strayHuntsLeft--;
      strayHunt.done();
    }
    lastSuccess = System.nanoTime();
    if (last && held.isEmpty()) {
      routine.stop();
    }
    onlyRunningLeft =
        last && wait > 0 && !held.isEmpty() && unwritten.isEmpty() && finished.isEmpty();
    return Math.min(wait, closing ? Shift.STALE_NANOS : lookout.nanosToNextLook());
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
    if (suspect != null && !suspectStarted && (closing || held.size() == 1)) {
      Held alone = new Held(suspect.claim, suspect.shift, now, this);
      held.add(alone);
      held.remove(suspect);
      suspect = alone;
      suspectStarted = true;
      suspectPatienceNanos = FIRST_PATIENCE_NANOS;
      alone.shift.give(List.of(alone));
    }
    if (suspect != null && !suspectStarted && now - suspect.claimedAt > suspectPatienceNanos) {
      // It waits longer each time, so that it gets its turn even among jobs that last for hours.
      suspect.postpone(Duration.ofNanos(suspectPatienceNanos * 10));
      suspectPatienceNanos *= 2;
      suspect = null;
    }
    for (Held job = finished.poll(); job != null; job = finished.poll()) {
      job.shift.finished(job);
      agenda.released(job.claim.row.queue());
      unwritten.add(job);
      hasNewOutcomes = true;
    }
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
        closing || suspect != null || !leases.isFresh() ? Map.of() : shares(now);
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
        inParallel && !shares.isEmpty() && outcomes.size() >= WORTH_SPLITTING
            ? CompletableFuture.runAsync(() -> engine.settle(outcomes), SIDE)
            : null;
    List<Claim> claims;
    try {
      claims = engine.exchange(aside == null ? outcomes : List.of(), shares, leases.worker, agenda);
    } catch (RuntimeException | Error e) {
      strayHuntsLeft = 3;
      strayHunt.hasten();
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
    if (suspect != null && !held.contains(suspect)) {
      suspect = null;
    }
  }

  private Map<String, Integer> shares(long now) {
    Map<String, Integer> shares = new LinkedHashMap<>();
    for (Shift shift : shifts) {
      int wanted = shift.wanted(now);
      shares.putAll(agenda.shares(shift.crew, wary ? Math.min(wanted, 1) : wanted));
    }
    return shares;
  }

  private void distribute(List<Claim> claims) {
    Map<Shift, List<Held>> byShift = new HashMap<>();
    for (Claim claim : claims) {
      Held job = new Held(claim, shifts.get(crews.crewOf(claim.row.queue())), lastExchange, this);
      held.add(job);
      if (suspect == null && claim.mustRunAlone()) {
        suspect = job;
        suspectStarted = false;
      } else {
        byShift.computeIfAbsent(job.shift, shift -> new ArrayList<>()).add(job);
      }
    }
    wary = suspect != null;
    if (wary) {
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
      leases.check(running);
    }
    check.done();
  }

  /**
   * Called by a timer, since a dispatcher that is cut off from the store may be stuck in a call.
   */
  void stopLimitedJobs() {
    for (Held job : held) {
      JobOptions options = job.claim.row.options();
      if (!options.ordered().isEmpty() || !options.concurrency().isEmpty()) {
        job.claim.stop(Claim.Stop.TAKEN_BACK);
      }
    }
  }

  void stopCancelled(Row row) {
    held.forEach(job -> job.claim.cancelIfHolds(row));
  }

  /** Interrupts every job but those that are themselves inside close() or System.exit. */
  void takeBackRunning() {
    for (Held job : held) {
      Worker worker = job.worker;
      if (worker == null || !(worker.excused || worker.isExiting())) {
        job.claim.stop(Claim.Stop.TAKEN_BACK);
      }
    }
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
