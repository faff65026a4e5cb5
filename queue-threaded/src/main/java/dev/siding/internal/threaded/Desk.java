package dev.siding.internal.threaded;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobOptions;
import dev.siding.internal.Intake;
import dev.siding.internal.Limits;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Census;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Driver;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Leftovers;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.engine.PendingWork;
import dev.siding.internal.engine.Runner;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.memory.SteadyClock;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Store;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Drives the engine for the threaded backend. Workers claim from the memory store themselves, one
 * job at a time, so the order is exact. While a crew has ready jobs, a {@link Turn} waits on its
 * lane to send one more worker here.
 *
 * <p>All state is guarded by the store's lock.
 */
final class Desk implements Driver, Store.Listener {
  final SteadyClock clock;
  final MemoryStore store;
  final Engine engine;
  final Lane lane;
  final Entrance entrance;

  private final Crews crews;
  private final Room room;
  private final Agenda agenda;
  private final Promoter promoter;
  private final Leftovers leftovers;
  private final List<Turn> turns = new ArrayList<>();
  private final int laneCrew;

  /** How many of the room's places belong to rows. */
  private long seated;

  private volatile boolean abandoned;

  /** The closer has reported the waiting jobs, so a worker must report any that it leaves. */
  private volatile boolean swept;

  private final AtomicInteger pendingCalls = new AtomicInteger();
  private final AtomicLong notRun = new AtomicLong();

  /** {@code pools} has one pool for each crew. */
  Desk(Runner runner, Crews crews, List<Pool<Task>> pools, Room room, InstantSource wall) {
    this.crews = crews;
    this.room = room;
    clock = new SteadyClock(wall);
    agenda = new Agenda(crews);
    store = new MemoryStore(clock::now, clock::wallOffset, this::afterWrite);
    engine = new Engine(store, Codec.IN_MEMORY, runner, this);
    promoter = new Promoter(engine, store, agenda, clock);
    leftovers = new Leftovers(engine, store);
    pools.forEach(pool -> turns.add(new Turn(turns.size(), pool)));
    laneCrew = crews.crewOf(JobOptions.DEFAULT_QUEUE);
    lane = new Lane(this, pools.get(Math.max(0, laneCrew)), room, runner);
    lane.diverted = laneCrew == Crews.NONE;
    entrance = new Entrance(this, crews, room);
    store.listen(this);
  }

  /** Has the writer make rows of drafts, whose places in the room pass to those rows. */
  void seat(List<Draft> drafts, Consumer<List<Draft>> writer) {
    store.runLocked(
        () -> {
          seated += drafts.size();
          if (swept) {
            // Drafted long ago, for a transaction or a batch. Nobody is left to run or report them.
            throw Intake.closed();
          }
          for (Draft draft : drafts) {
            if (draft.spec().options.at().isPresent()) {
              promoter.watchWallClock();
            }
          }
          writer.accept(drafts);
        });
  }

  void adoptWaiting(List<Row> rows, int places) {
    seated += places;
    engine.adopt(rows);
  }

  void adoptRunning(Claim claim, Worker worker) {
    engine.adopt(List.of(claim.row));
    agenda.took(claim.row.queue());
    worker.claim = claim;
  }

  private final class Turn implements Task {
    final int crew;
    final Pool<Task> pool;
    volatile boolean queued;

    Turn(int crew, Pool<Task> pool) {
      this.crew = crew;
      this.pool = pool;
    }

    @Override
    public void runOn(Worker worker) {
      // Jobs and submitted work alternate, so that neither starves the other.
      for (Task next = this;
          next != null;
          next = othersWait() && !abandoned ? pool.source.poll() : null) {
        boolean taken = next == this;
        if (!taken) {
          worker.run(next);
        }
        Claim claim =
            store.locked(
                () -> {
                  if (taken) {
                    queued = false;
                  }
                  return exchange(List.of(), worker, this);
                });
        if (claim == null) {
          return;
        }
        while (claim != null) {
          claim.run(engine, worker::starting);
          claim = finish(claim, worker, this);
        }
      }
    }

    boolean othersWait() {
      return pool.source.size() > (queued ? 1 : 0);
    }
  }

  void finish(Claim claim, Worker worker) {
    finish(claim, worker, null);
  }

  @CanIgnoreReturnValue
  private @Nullable Claim finish(Claim claim, Worker worker, @Nullable Turn turn) {
    worker.ended();
    worker.tidy();
    if (engine.runner.closing && claim.outcome() instanceof Outcome.Snoozed) {
      // Else a job that snoozes because the queue is closing would keep it from closing.
      claim.settleAs(new Outcome.Snoozed(Limits.LONGEST));
    }
    Claim next =
        store.locked(
            () -> {
              agenda.released(claim.row.queue());
              return exchange(
                  List.of(claim), worker, turn == null || turn.othersWait() ? null : turn);
            });
    if (swept) {
      sweep();
    }
    return next;
  }

  private @Nullable Claim exchange(List<Claim> ended, Worker worker, @Nullable Turn turn) {
    Map<String, Integer> shares =
        turn == null || abandoned ? Map.of() : agenda.shares(turn.crew, 1);
    List<Claim> claims = engine.exchange(ended, shares, 0, agenda);
    worker.claim = claims.isEmpty() ? null : claims.get(0);
    return worker.claim;
  }

  /** Brings the lane, the room, the workers and the timer into step with the store. */
  private void afterWrite() {
    boolean divert =
        laneCrew == Crews.NONE
            || abandoned
            || agenda.hasReady(laneCrew)
            || agenda.isPaused(JobOptions.DEFAULT_QUEUE);
    if (divert && !lane.diverted) {
      lane.divert();
    } else if (!divert && lane.diverted) {
      lane.diverted = false;
    }
    long waiting = store.waiting();
    if (waiting > seated) {
      room.reenter(waiting - seated);
    } else if (waiting < seated) {
      room.leave(seated - waiting);
    }
    seated = waiting;
    for (Turn turn : turns) {
      if (!turn.queued && agenda.hasReady(turn.crew)) {
        turn.queued = true;
        turn.pool.source.add(turn);
      }
    }
    promoter.arm();
  }

  void beginClosing() {

    store.runLocked(
        () -> {
          engine.runner.lastAttempt = Math.min(2, engine.runner.lastAttempt);
          leftovers.hurryRetries();
        });
  }

  /** Closes the room if nothing runs, and nothing more can. */
  boolean closeIfQuiet(BooleanSupplier workersIdle) {
    return store.locked(
        () -> {
          engine.promoteAllDue(agenda);
          boolean closed =
              pendingCalls.get() == 0
                  && turns.stream().noneMatch(turn -> agenda.hasReady(turn.crew))
                  && room.closeIfQuiet(
                      seated, () -> workersIdle.getAsBoolean() && !leftovers.hurryRetries());
          if (closed) {
            // In the same step, or a job that falls due now would start with nobody waiting for it.
            abandon();
          }
          return closed;
        });
  }

  /** From now on no job starts, and none is retried. */
  void abandon() {
    store.runLocked(
        () -> {
          abandoned = true;
          engine.runner.lastAttempt = 1;
          promoter.stop();
        });
  }

  /** Hands every waiting job to the error handler. Returns how many have gone that way so far. */
  long reportLeftovers() {
    // The bulk goes on the closer's thread: nothing waits for a worker that is reporting.
    sweep();
    swept = true;
    return sweep();
  }

  @CanIgnoreReturnValue
  private long sweep() {
    store.runLocked(lane::spillWaiting);
    return notRun.addAndGet(leftovers.abandon("The queue closed before its turn came."));
  }

  /** The thread that left the work may hold the store's lock, which others need between pieces. */
  @Override
  public boolean takesPendingWork() {
    if (pendingCalls.getAndIncrement() == 0) {
      Promoter.THREADS.execute(this::finishPending);
    }
    return true;
  }

  private void finishPending() {
    try {
      for (int calls = pendingCalls.get(); calls > 0; calls = pendingCalls.addAndGet(-calls)) {
        while (engine.pending.step() == PendingWork.Progress.MADE) {}
      }
    } catch (RuntimeException | Error e) {
      pendingCalls.set(0);
      throw e;
    }
  }

  @Override
  public void checkRunnable() {
    if (abandoned) {
      throw Intake.closed();
    }
  }

  @Override
  public boolean acceptsTransactions() {
    return false;
  }

  void followWallClock() {
    store.runLocked(promoter::followWallClock);
  }

  @Override
  public Optional<Crews> crews() {
    return Optional.of(crews);
  }

  @Override
  public List<Census.Group> countOutside(int front) {
    return lane.count(front);
  }

  @Override
  public void beforeLook() {
    store.runLocked(
        () -> {
          promoter.followWallClock();
          lane.spillAll();
        });
  }

  @Override
  public void stopCancelled(Row row) {
    store.runLocked(
        () ->
            turns.stream()
                .flatMap(turn -> turn.pool.workers().stream())
                .map(worker -> worker.claim)
                .filter(Objects::nonNull)
                .forEach(claim -> claim.cancelIfHolds(row)));
  }

  @Override
  public void heard(String queue, long due) {
    agenda.heard(queue, due);
  }

  @Override
  public void heardOfChange() {
    engine.survey(agenda);
  }
}
