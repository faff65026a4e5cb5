package dev.siding.internal.threaded;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.admin.Backlog;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.dispatch.DueJobPromoter;
import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.ActivityLog;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.JobExecutor;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.maintenance.ShutdownSweep;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.store.memory.MonotonicClock;
import dev.siding.internal.support.Closing;
import dev.siding.internal.support.Validation;
import dev.siding.internal.worker.CapacityLimiter;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import dev.siding.internal.worker.WorkerGroup;
import dev.siding.spi.BackendContext;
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
 * job at a time, so the order is exact. While a group has ready jobs, a {@link WakeToken} waits on
 * its queue to send one more worker here.
 *
 * <p>All state is guarded by the store's lock.
 */
final class MemoryDispatcher implements DispatcherHooks, Store.Listener {
  final MonotonicClock clock;
  final MemoryStore store;
  final Engine engine;
  private final ExecutionConfig config;
  private final JobRepository repository;
  private final JobClaimer claimer;
  private final DueJobPromoter promoter;
  final JobExecutor executor;
  private final PendingWork pendingWork;
  final ActivityLog activity;
  final FastPath fastPath;

  private final WorkerAllocation allocation;
  private final CapacityLimiter limiter;
  private final ReadyQueues readyQueues;
  private final DueTimer dueTimer;
  private final ShutdownSweep shutdownSweep;
  private final List<WakeToken> tokens = new ArrayList<>();
  private final int fastPathGroup;

  /** How much of the capacity belongs to rows. */
  private long capacityInRows;

  private volatile boolean abandoned;

  /** The closer has reported the waiting jobs, so a worker must report any that it leaves. */
  private volatile boolean swept;

  private final AtomicInteger pendingCalls = new AtomicInteger();
  private final AtomicLong notRun = new AtomicLong();

  /** {@code workerGroups} has the workers of each group. */
  MemoryDispatcher(
      BackendContext context,
      ExecutionConfig config,
      WorkerAllocation allocation,
      List<WorkerGroup> workerGroups,
      CapacityLimiter limiter,
      InstantSource wall) {
    this.allocation = allocation;
    this.limiter = limiter;
    clock = new MonotonicClock(wall);

    store = new MemoryStore(clock::now, clock::wallOffset, this::afterWrite);
    engine =
        Engine.inMemory(
            store, Codec.IN_MEMORY, BackendPolicy.THREADED, context, config, allocation, this);
    this.config = config;
    this.repository = engine.repository;
    this.claimer = engine.claimer;
    this.promoter = engine.promoter;
    this.executor = engine.executor;
    this.pendingWork = engine.pendingWork;
    this.activity = engine.activity;

    readyQueues = engine.readyQueues;
    dueTimer = new DueTimer(engine, store, clock);
    shutdownSweep = new ShutdownSweep(repository, config, store);
    workerGroups.forEach(workerGroup -> tokens.add(new WakeToken(tokens.size(), workerGroup)));
    fastPathGroup = allocation.groupOf(JobOptions.DEFAULT_QUEUE);
    fastPath = new FastPath(this, workerGroups.get(Math.max(0, fastPathGroup)), limiter, config);
    fastPath.suspended = fastPathGroup == WorkerAllocation.NONE;

    repository.listen(this);
  }

  /** Has the writer make rows of new jobs, whose share of the capacity passes to those rows. */
  void enqueue(List<NewJob> newJobs, Consumer<List<NewJob>> writer) {
    store.runLocked(
        () -> {
          capacityInRows += newJobs.size();
          if (swept) {
            // Pushed long ago, for a transaction or a batch. Nobody is left to run or report them.
            throw Closing.refusal();
          }
          for (NewJob newJob : newJobs) {
            if (newJob.spec().options.at().isPresent()) {
              dueTimer.watchWallClock();
            }
          }
          writer.accept(newJobs);
        });
  }

  /** Stores rows for jobs that began on the fast path. */
  void adopt(List<JobRow> rows) {
    repository.run(unit -> unit.insert(rows));
  }

  void adoptWaiting(List<JobRow> rows, int capacity) {
    capacityInRows += capacity;
    adopt(rows);
  }

  void adoptRunning(ClaimedJob claim, Worker worker) {
    adopt(List.of(claim.row));
    readyQueues.claimed(claim.row.queue());
    worker.claim = claim;
  }

  private final class WakeToken implements Task {
    final int group;
    final WorkerGroup workerGroup;
    volatile boolean queued;

    WakeToken(int group, WorkerGroup workerGroup) {
      this.group = group;
      this.workerGroup = workerGroup;
    }

    @Override
    public void runOn(Worker worker) throws Exception {
      // Jobs and submitted work alternate, so that neither starves the other.
      for (Job next = this;
          next != null;
          next = othersWait() && !abandoned ? workerGroup.jobs.poll() : null) {
        boolean taken = equals(next);
        if (!taken) {
          worker.run(next);
        }
        ClaimedJob claim =
            store.locked(
                () -> {
                  if (taken) {
                    queued = false;
                  }
                  return completeAndClaim(List.of(), worker, this);
                });
        if (claim == null) {
          return;
        }
        while (claim != null) {
          executor.run(claim, worker::starting);
          claim = finish(claim, worker, this);
        }
      }
    }

    boolean othersWait() {
      return workerGroup.jobs.size() > (queued ? 1 : 0);
    }
  }

  void finish(ClaimedJob claim, Worker worker) {
    finish(claim, worker, null);
  }

  @CanIgnoreReturnValue
  private @Nullable ClaimedJob finish(ClaimedJob claim, Worker worker, @Nullable WakeToken token) {
    worker.ended();
    worker.resetThread();
    if (config.closing && claim.outcome() instanceof Outcome.Snoozed) {
      // Else a job that snoozes because the queue is closing would keep it from closing.
      claim.setOutcome(new Outcome.Snoozed(Validation.LONGEST));
    }
    ClaimedJob next =
        store.locked(
            () -> {
              readyQueues.released(claim.row.queue());
              return completeAndClaim(
                  List.of(claim), worker, token == null || token.othersWait() ? null : token);
            });
    if (swept) {
      sweep();
    }
    return next;
  }

  private @Nullable ClaimedJob completeAndClaim(
      List<ClaimedJob> ended, Worker worker, @Nullable WakeToken token) {
    Map<String, Integer> shares =
        token == null || abandoned ? Map.of() : readyQueues.shares(token.group, 1);
    List<ClaimedJob> claims = claimer.completeAndClaim(ended, shares, 0);
    worker.claim = claims.isEmpty() ? null : claims.get(0);
    return worker.claim;
  }

  /** Brings the fast path, the capacity, the workers and the timer into step with the store. */
  private void afterWrite() {
    boolean suspend =
        fastPathGroup == WorkerAllocation.NONE
            || abandoned
            || readyQueues.hasReady(fastPathGroup)
            || readyQueues.isPaused(JobOptions.DEFAULT_QUEUE);
    if (suspend && !fastPath.suspended) {
      fastPath.suspend();
    } else if (!suspend && fastPath.suspended) {
      fastPath.suspended = false;
    }
    long waiting = store.waiting();
    if (waiting > capacityInRows) {
      limiter.forceAcquire(waiting - capacityInRows);
    } else if (waiting < capacityInRows) {
      limiter.release(capacityInRows - waiting);
    }
    capacityInRows = waiting;
    for (WakeToken token : tokens) {
      if (!token.queued && readyQueues.hasReady(token.group)) {
        token.queued = true;
        token.workerGroup.jobs.add(token);
      }
    }
    dueTimer.arm();
  }

  void beginClosing() {

    store.runLocked(
        () -> {
          config.retries.allowOneRetry();
          shutdownSweep.makeRetriesDue();
        });
  }

  /** Refuses further pushes if nothing runs, and nothing more can. */
  boolean closeIfIdle(BooleanSupplier workersIdle) {
    return store.locked(
        () -> {
          promoter.promoteAll();
          boolean closed =
              pendingCalls.get() == 0
                  && tokens.stream().noneMatch(token -> readyQueues.hasReady(token.group))
                  && limiter.closeIfIdle(
                      capacityInRows,
                      () -> workersIdle.getAsBoolean() && !shutdownSweep.makeRetriesDue());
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
          config.retries.setDisabled(true);
          dueTimer.stop();
        });
  }

  /** Hands every waiting job to the error handler. Returns how many have gone that way so far. */
  long reportNotRun() {
    // The bulk goes on the closer's thread: nothing waits for a worker that is reporting.
    sweep();
    swept = true;
    return sweep();
  }

  @CanIgnoreReturnValue
  private long sweep() {
    store.runLocked(fastPath::moveWaitingToStore);
    return notRun.addAndGet(shutdownSweep.abandon("The queue closed before its turn came."));
  }

  /** The thread that left the work may hold the store's lock, which others need between pieces. */
  @Override
  public boolean takesPendingWork() {
    if (pendingCalls.getAndIncrement() == 0) {
      DueTimer.THREADS.execute(this::finishPending);
    }
    return true;
  }

  private void finishPending() {
    try {
      for (int calls = pendingCalls.get(); calls > 0; calls = pendingCalls.addAndGet(-calls)) {
        while (pendingWork.step() == PendingWork.Progress.MADE) {}
      }
    } catch (RuntimeException | Error e) {
      pendingCalls.set(0);
      throw e;
    }
  }

  @Override
  public void checkRunnable() {
    if (abandoned) {
      throw Closing.refusal();
    }
  }

  void followWallClock() {
    store.runLocked(dueTimer::followWallClock);
  }

  @Override
  public Optional<WorkerAllocation> localWorkers() {
    return Optional.of(allocation);
  }

  @Override
  public List<Backlog.Group> countWithoutRows(int byType) {
    return fastPath.count(byType);
  }

  @Override
  public void beforeRead() {
    store.runLocked(
        () -> {
          dueTimer.followWallClock();
          fastPath.moveAllToStore();
        });
  }

  @Override
  public void stopCancelled(JobRow row) {
    store.runLocked(
        () ->
            tokens.stream()
                .flatMap(token -> token.workerGroup.workers.stream())
                .map(worker -> worker.claim)
                .filter(Objects::nonNull)
                .forEach(claim -> claim.cancelIfHolds(row)));
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    readyQueues.onJobAvailable(queue, due);
  }

  @Override
  public void onChange() {
    claimer.refresh();
  }
}
