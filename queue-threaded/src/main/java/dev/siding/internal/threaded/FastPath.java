package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.admin.Activity;
import dev.siding.internal.admin.Census;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.Observer;
import dev.siding.internal.execution.RunningJobWriter;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.worker.CapacityLimiter;
import dev.siding.internal.worker.Pool;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * The way of plain jobs: straight onto the workers' {@link LinkedBlockingQueue}, with no row.
 *
 * <p>The lane is a short cut and decides nothing. As soon as there is anything to decide (other
 * work for the same workers, a pause, a failure, a person looking) its jobs become rows, and the
 * engine takes it from there.
 */
final class FastPath {
  private static final int RECENT = 1024;

  final CapacityLimiter limiter;
  final ExecutionConfig config;

  /** While set, plain jobs go through the store. The one read that a worker makes before each. */
  volatile boolean suspended;

  private final MemoryDispatcher dispatcher;
  private final Pool<Task> pool;
  private final AtomicReferenceArray<@Nullable FastPathAttempt> recent =
      new AtomicReferenceArray<>(RECENT);

  /** How many of the workers' successes the store has counted. Guarded by its lock. */
  private long counted;

  private long charted;
  private long lastLook;

  FastPath(
      MemoryDispatcher dispatcher,
      Pool<Task> pool,
      CapacityLimiter limiter,
      ExecutionConfig config) {
    this.dispatcher = dispatcher;
    this.pool = pool;
    this.limiter = limiter;
    this.config = config;
    lastLook = dispatcher.clock.now();
  }

  boolean takes(JobOptions options) {
    return !suspended
        && (options.equals(JobOptions.defaults())
            || (options.queue().equals(JobOptions.DEFAULT_QUEUE)
                && options.priority() == 0
                && options.delay().isEmpty()
                && options.at().isEmpty()
                && options.timeout().isEmpty()
                && !options.involvesOthers()));
  }

  void push(Job job, JobOptions options) {
    FastPathJobs one =
        new FastPathJobs(this, job, options, limiter.acquire(1), dispatcher.clock.now());
    pool.source.add(one);
    moveIfSuspended(one);
    Observer observer = config.observer;
    if (observer != null) {
      observer.pushed(options.queue(), job.getClass().getName(), 1);
    }
  }

  void push(Job[] jobs, JobOptions options) {
    FastPathJobs list =
        new FastPathJobs(this, jobs, options, limiter.acquire(jobs.length), dispatcher.clock.now());
    pool.source.addAll(Collections.nCopies(Math.min(jobs.length, pool.size), list));
    moveIfSuspended(list);
    Observer observer = config.observer;
    if (observer != null) {
      int first = 0;
      for (int end = 1; end <= jobs.length; end++) {
        if (end == jobs.length || jobs[end].getClass() != jobs[first].getClass()) {
          observer.pushed(options.queue(), jobs[first].getClass().getName(), end - first);
          first = end;
        }
      }
    }
  }

  /** A push that just missed the spill must have its rows before the pusher's next job does. */
  private void moveIfSuspended(FastPathJobs list) {
    if (suspended) {
      moveToStore(list);
    }
  }

  void run(FastPathAttempt run, Worker worker) {
    worker.starting(run);
    Observer observer = config.observer;
    Throwable error =
        observer == null
            ? run.call()
            : run.callTimed(
                observer,
                run.job().getClass().getName(),
                (dispatcher.clock.now() - run.pushed) * 1000);
    if (error == null && !run.isSnoozed() && run.succeed()) {
      worker.countSuccess();
      run.tellObserver(Outcome.DONE);
      recent.setRelease((int) run.rowId() & (RECENT - 1), run);
      worker.resetThread();
    } else {
      ClaimedJob claim = dispatcher.store.locked(() -> requireNonNull(hold(worker)));
      claim.conclude(error);
      dispatcher.finish(claim, worker);
    }
  }

  private @Nullable ClaimedJob hold(Worker worker) {
    if (worker.lastAttempt() instanceof FastPathAttempt run) {
      run.hold()
          .ifPresent(
              row -> dispatcher.adoptRunning(new ClaimedJob(row, run, worker.thread), worker));
    }
    return worker.claim;
  }

  /** Gives a running job a row to save to. */
  RunningJobWriter ownRow(FastPathAttempt run) {
    return dispatcher.store.locked(
        () -> {
          Worker worker =
              pool.workers().stream()
                  .filter(any -> run.equals(any.attempt()))
                  .findFirst()
                  .orElseThrow(() -> new IllegalStateException("The " + run + ", has returned."));
          return new RunningJobWriter(dispatcher.engine, requireNonNull(hold(worker)));
        });
  }

  /** Counts the jobs that have no row. Giving them rows would slow the whole backlog down. */
  List<Census.Group> count(int front) {
    FastPathStats count = new FastPathStats(front, dispatcher.clock.now());
    pool.workers().forEach(count::addRunning);
    pool.source.forEach(count::addWaiting);
    return count.groups();
  }

  void moveToStore(FastPathJobs list) {
    dispatcher.store.runLocked(() -> adopt(list));
  }

  /**
   * Shuts the lane, so that no worker overtakes the jobs being moved, and gives them rows. Running
   * jobs get rows too, so that they count in their queue's share. Call it under the store's lock.
   */
  void suspend() {
    suspended = true;
    moveWaitingToStore();
    pool.workers().forEach(this::hold);
  }

  /** Gives every waiting job a row. Call it under the store's lock. */
  void moveWaitingToStore() {
    for (Worker worker : pool.workers()) {
      if (worker.task() instanceof FastPathJobs list) {
        adopt(list);
      }
    }
    pool.source.removeIf(
        task -> {
          if (task instanceof FastPathJobs list) {
            adopt(list);
          }
          return task instanceof FastPathJobs;
        });
  }

  private void adopt(FastPathJobs list) {
    List<JobRow> rows = list.takeRest();
    if (!rows.isEmpty()) {
      dispatcher.adoptWaiting(rows, list.size());
    }
  }

  /** As {@link #suspend}, with rows for the latest jobs to succeed as well. */
  void moveAllToStore() {
    suspend();
    List<JobRow> filed = new ArrayList<>();
    long succeeded = 0;
    for (Worker worker : pool.workers()) {
      if (worker.lastAttempt() instanceof FastPathAttempt run) {
        run.file().ifPresent(filed::add);
      }
    }
    for (int i = 0; i < RECENT; i++) {
      FastPathAttempt run = recent.get(i);
      if (run != null && recent.compareAndSet(i, run, null)) {
        run.file().ifPresent(filed::add);
      }
    }
    for (Worker worker : pool.workers()) {
      succeeded += worker.successes();
    }
    long now = dispatcher.clock.now();
    // Nothing says when these ran, so they are charted only while someone keeps looking.
    if (now - lastLook < Micros.of(Activity.STEP)) {
      dispatcher.engine.activity.recordUntimed(succeeded - charted, now);
    }
    lastLook = now;
    charted = succeeded;
    filed.sort(Comparator.comparingLong(JobRow::id));
    dispatcher.engine.adopt(filed);
    counted += filed.size();
    if (succeeded > counted) {
      dispatcher.store.countSucceeded(succeeded - counted);
      counted = succeeded;
    }
  }
}
