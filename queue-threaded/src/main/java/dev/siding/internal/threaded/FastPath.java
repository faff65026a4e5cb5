package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.admin.Activity;
import dev.siding.admin.Backlog;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.RunningJobWriter;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.JobKind;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.worker.CapacityLimiter;
import dev.siding.internal.worker.Worker;
import dev.siding.internal.worker.WorkerGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Puts {@linkplain JobKind#PLAIN plain} jobs straight onto the workers' {@link
 * LinkedBlockingQueue}, with no row.
 *
 * <p>The fast path decides nothing. As soon as there is anything to decide (other work for the same
 * workers, a pause, a failure, an admin's read) it is suspended: its jobs become rows, and the
 * engine takes over. One that knew priorities and pauses itself would be a second scheduler, which
 * TestQueue would not run. The price is that plain jobs run at the store's speed while they share
 * workers with others.
 */
final class FastPath {
  private static final int RECENT = 1024;

  final CapacityLimiter limiter;
  final ExecutionConfig config;

  /** A list is counted until its last job starts, so it is a small part of the capacity. */
  final int longestList;

  /** The list that single pushes add to. */
  private volatile @Nullable FastPathJobs latest;

  /** While set, plain jobs go through the store. The one read that a worker makes before each. */
  volatile boolean suspended;

  private final ReentrantLock queueing = new ReentrantLock();
  private final MemoryDispatcher dispatcher;
  private final WorkerGroup workerGroup;
  private final AtomicReferenceArray<@Nullable FastPathAttempt> recent =
      new AtomicReferenceArray<>(RECENT);

  /** How many of the workers' successes the store has counted. Guarded by its lock. */
  private long countedSuccesses;

  private long recorded;
  private long lastRead;

  FastPath(
      MemoryDispatcher dispatcher,
      WorkerGroup workerGroup,
      CapacityLimiter limiter,
      ExecutionConfig config) {
    this.dispatcher = dispatcher;
    this.workerGroup = workerGroup;
    this.limiter = limiter;
    this.config = config;
    longestList = Ints.constrainToRange(limiter.capacity / 64, 1, 1024);
    lastRead = dispatcher.clock.now();
  }

  boolean takes(JobOptions options) {
    return !suspended && JobKind.of(options) == JobKind.PLAIN;
  }

  void push(Job job, JobOptions options) {
    long id = limiter.acquire(1);
    long now = now();
    FastPathJobs list = latest;
    int index = list == null ? 0 : list.tryAdd(job, options, id, now);
    if (list == null || index == 0) {
      int length =
          list == null || !list.hasOptions(options) ? 1 : Math.min(2 * list.size(), longestList);
      list = FastPathJobs.startingWith(this, job, options, id, now, length);
      queue(list, 1, true);
    } else if (index < workerGroup.size) {
      workerGroup.jobs.add(list);
    }
    moveIfSuspended(list);
    tellListeners(id, job, options);
  }

  void push(Job[] jobs, JobOptions options) {
    long firstId = limiter.acquire(jobs.length);
    FastPathJobs list = new FastPathJobs(this, jobs, options, firstId, now());
    queue(list, Math.min(jobs.length, workerGroup.size), false);
    moveIfSuspended(list);
    for (int i = 0; i < jobs.length && config.listeners.arePresent(); i++) {
      tellListeners(firstId + i, jobs[i], options);
    }
  }

  /**
   * Only the last list on the queue may grow, or a job could overtake its pusher's earlier ones.
   */
  private void queue(FastPathJobs list, int workers, boolean mayGrow) {
    queueing.lock();
    try {
      for (int i = 0; i < workers; i++) {
        workerGroup.jobs.add(list);
      }
      latest = mayGrow ? list : null;
    } finally {
      queueing.unlock();
    }
  }

  long now() {
    return dispatcher.clock.now();
  }

  private void moveIfSuspended(FastPathJobs list) {
    // A push that just missed the suspension must have its rows before the pusher's next job does.
    if (suspended) {
      moveToStore(list);
    }
  }

  private void tellListeners(long id, Job job, JobOptions options) {
    if (config.listeners.arePresent()) {
      config.listeners.pushed(id, job.getClass().getName(), options);
    }
  }

  void run(FastPathAttempt run, Worker worker) {
    worker.starting(run);
    Throwable error = run.call();
    if (error == null && !run.isSnoozed() && run.succeed()) {
      worker.countSuccess();
      run.tellListeners(Outcome.DONE);
      recent.setRelease((int) run.rowId() & (RECENT - 1), run);
      worker.resetThread();
    } else {
      ClaimedJob claim = dispatcher.store.locked(() -> requireNonNull(giveRow(worker)));
      claim.conclude(error);
      dispatcher.finish(claim, worker);
    }
  }

  private @Nullable ClaimedJob giveRow(Worker worker) {
    if (worker.latestAttempt() instanceof FastPathAttempt run) {
      run.toRunningRow()
          .ifPresent(
              row -> dispatcher.adoptRunning(new ClaimedJob(row, run, worker.thread), worker));
    }
    return worker.claim;
  }

  /** Gives a running job a row to save to. */
  RunningJobWriter writerFor(FastPathAttempt run) {
    return dispatcher.store.locked(
        () -> {
          Worker worker =
              workerGroup.workers.stream()
                  .filter(any -> run.equals(any.attempt()))
                  .findFirst()
                  .orElseThrow(() -> new IllegalStateException("The " + run + ", has returned."));
          return dispatcher.executor.writerFor(requireNonNull(giveRow(worker)));
        });
  }

  /** Counts the jobs that have no row. Giving them rows would slow the whole backlog down. */
  List<Backlog.Group> count(int byType) {
    FastPathStats count = new FastPathStats(byType, dispatcher.clock.now());
    workerGroup.workers.forEach(count::addRunning);
    workerGroup.jobs.forEach(count::addWaiting);
    return count.groups();
  }

  void moveToStore(FastPathJobs list) {
    dispatcher.store.runLocked(() -> adopt(list));
  }

  /**
   * Suspends the fast path, so that no worker overtakes the jobs being moved, and gives them rows.
   * Running jobs get rows too, so that they count in their queue's share. Call it under the store's
   * lock.
   */
  void suspend() {
    suspended = true;
    moveWaitingToStore();
    workerGroup.workers.forEach(this::giveRow);
  }

  /** Gives every waiting job a row. Call it under the store's lock. */
  void moveWaitingToStore() {
    for (Worker worker : workerGroup.workers) {
      if (worker.task() instanceof FastPathJobs list) {
        adopt(list);
      }
    }
    workerGroup.jobs.removeIf(
        task -> {
          if (task instanceof FastPathJobs list) {
            adopt(list);
          }
          return task instanceof FastPathJobs;
        });
  }

  private void adopt(FastPathJobs list) {
    int capacity = list.seal();
    if (capacity > 0) {
      dispatcher.adoptWaiting(list.takeRest(), capacity);
    }
  }

  /** As {@link #suspend}, with rows for the latest jobs to succeed as well. */
  void moveAllToStore() {
    suspend();
    List<JobRow> rows = new ArrayList<>();
    long succeeded = 0;
    for (Worker worker : workerGroup.workers) {
      if (worker.latestAttempt() instanceof FastPathAttempt run) {
        run.toSucceededRow().ifPresent(rows::add);
      }
    }
    for (int i = 0; i < RECENT; i++) {
      FastPathAttempt run = recent.get(i);
      if (run != null && recent.compareAndSet(i, run, null)) {
        run.toSucceededRow().ifPresent(rows::add);
      }
    }
    for (Worker worker : workerGroup.workers) {
      succeeded += worker.successes();
    }
    long now = dispatcher.clock.now();
    // Nothing says when these ran, so they count as activity only while someone keeps reading.
    if (now - lastRead < Micros.of(Activity.STEP)) {
      dispatcher.activity.recordUntimed(succeeded - recorded, now);
    }
    lastRead = now;
    recorded = succeeded;
    rows.sort(Comparator.comparingLong(JobRow::id));
    dispatcher.adopt(rows);
    countedSuccesses += rows.size();
    if (succeeded > countedSuccesses) {
      dispatcher.store.countSucceeded(succeeded - countedSuccesses);
      countedSuccesses = succeeded;
    }
  }
}
