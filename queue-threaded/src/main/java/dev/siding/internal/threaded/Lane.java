package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.admin.Activity;
import dev.siding.internal.engine.Census;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Observer;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.engine.OwnRow;
import dev.siding.internal.engine.Runner;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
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
final class Lane {
  private static final int RECENT = 1024;

  final Room room;
  final Runner runner;

  /** While set, plain jobs go through the store. The one read that a worker makes before each. */
  volatile boolean diverted;

  private final Desk desk;
  private final Pool<Task> pool;
  private final AtomicReferenceArray<@Nullable PlainRun> recent =
      new AtomicReferenceArray<>(RECENT);

  /** How many of the workers' successes the store has counted. Guarded by its lock. */
  private long counted;

  private long charted;
  private long lastLook;

  Lane(Desk desk, Pool<Task> pool, Room room, Runner runner) {
    this.desk = desk;
    this.pool = pool;
    this.room = room;
    this.runner = runner;
    lastLook = desk.clock.now();
  }

  boolean takes(JobOptions options) {
    return !diverted
        && (options.equals(JobOptions.defaults())
            || (options.queue().equals(JobOptions.DEFAULT_QUEUE)
                && options.priority() == 0
                && options.delay().isEmpty()
                && options.at().isEmpty()
                && options.timeout().isEmpty()
                && !options.involvesOthers()));
  }

  void push(Job job, JobOptions options) {
    PlainJobs one = new PlainJobs(this, job, options, room.enter(1), desk.clock.now());
    pool.source.add(one);
    spillIfDiverted(one);
    Observer observer = runner.observer;
    if (observer != null) {
      observer.pushed(options.queue(), job.getClass().getName(), 1);
    }
  }

  void push(Job[] jobs, JobOptions options) {
    PlainJobs list = new PlainJobs(this, jobs, options, room.enter(jobs.length), desk.clock.now());
    pool.source.addAll(Collections.nCopies(Math.min(jobs.length, pool.size), list));
    spillIfDiverted(list);
    Observer observer = runner.observer;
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
  private void spillIfDiverted(PlainJobs list) {
    if (diverted) {
      spill(list);
    }
  }

  void run(PlainRun run, Worker worker) {
    worker.starting(run);
    Observer observer = runner.observer;
    Throwable error =
        observer == null
            ? run.call()
            : run.callTimed(
                observer, run.job().getClass().getName(), (desk.clock.now() - run.pushed) * 1000);
    if (error == null && !run.isSnoozed() && run.succeed()) {
      worker.countSuccess();
      run.tellObserver(Outcome.DONE);
      recent.setRelease((int) run.rowId() & (RECENT - 1), run);
      worker.tidy();
    } else {
      Claim claim = desk.store.locked(() -> requireNonNull(hold(worker)));
      claim.conclude(error);
      desk.finish(claim, worker);
    }
  }

  private @Nullable Claim hold(Worker worker) {
    if (worker.lastAttempt() instanceof PlainRun run) {
      run.hold().ifPresent(row -> desk.adoptRunning(new Claim(row, run, worker.thread), worker));
    }
    return worker.claim;
  }

  /** Gives a running job a row to save to. */
  OwnRow ownRow(PlainRun run) {
    return desk.store.locked(
        () -> {
          Worker worker =
              pool.workers().stream()
                  .filter(any -> run.equals(any.attempt()))
                  .findFirst()
                  .orElseThrow(() -> new IllegalStateException("The " + run + ", has returned."));
          return new OwnRow(desk.engine, requireNonNull(hold(worker)));
        });
  }

  /** Counts the jobs that have no row. Giving them rows would slow the whole backlog down. */
  List<Census.Group> count(int front) {
    LaneCount count = new LaneCount(front, desk.clock.now());
    pool.workers().forEach(count::addRunning);
    pool.source.forEach(count::addWaiting);
    return count.groups();
  }

  void spill(PlainJobs list) {
    desk.store.runLocked(() -> adopt(list));
  }

  /**
   * Shuts the lane, so that no worker overtakes the jobs being moved, and gives them rows. Running
   * jobs get rows too, so that they count in their queue's share. Call it under the store's lock.
   */
  void divert() {
    diverted = true;
    spillWaiting();
    pool.workers().forEach(this::hold);
  }

  /** Gives every waiting job a row. Call it under the store's lock. */
  void spillWaiting() {
    for (Worker worker : pool.workers()) {
      if (worker.task() instanceof PlainJobs list) {
        adopt(list);
      }
    }
    pool.source.removeIf(
        task -> {
          if (task instanceof PlainJobs list) {
            adopt(list);
          }
          return task instanceof PlainJobs;
        });
  }

  private void adopt(PlainJobs list) {
    List<Row> rows = list.takeRest();
    if (!rows.isEmpty()) {
      desk.adoptWaiting(rows, list.size());
    }
  }

  /** As {@link #divert}, with rows for the latest jobs to succeed as well. */
  void spillAll() {
    divert();
    List<Row> filed = new ArrayList<>();
    long succeeded = 0;
    for (Worker worker : pool.workers()) {
      if (worker.lastAttempt() instanceof PlainRun run) {
        run.file().ifPresent(filed::add);
      }
    }
    for (int i = 0; i < RECENT; i++) {
      PlainRun run = recent.get(i);
      if (run != null && recent.compareAndSet(i, run, null)) {
        run.file().ifPresent(filed::add);
      }
    }
    for (Worker worker : pool.workers()) {
      succeeded += worker.successes();
    }
    long now = desk.clock.now();
    // Nothing says when these ran, so they are charted only while someone keeps looking.
    if (now - lastLook < Micros.of(Activity.STEP)) {
      desk.engine.activity.recordUntimed(succeeded - charted, now);
    }
    lastLook = now;
    charted = succeeded;
    filed.sort(Comparator.comparingLong(Row::id));
    desk.engine.adopt(filed);
    counted += filed.size();
    if (succeeded > counted) {
      desk.store.countSucceeded(succeeded - counted);
      counted = succeeded;
    }
  }
}
