package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.Intake;
import dev.siding.internal.Mdc;
import dev.siding.internal.Submission;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.Runner;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs submitted work. What a worker submits, or waits for, goes to a pool one level deeper. A
 * thread then only ever waits for a deeper pool than its own, so a full pool cannot deadlock.
 */
final class Submissions {
  private final Runner runner;
  private final Room room;
  private final Pool<Task> first;
  private final List<Pool<Task>> allPools;
  private final Map<Integer, Pool<Task>> deeper = new ConcurrentHashMap<>();

  /** Pools that are made here are added to {@code allPools}. */
  Submissions(Runner runner, Room room, Pool<Task> first, List<Pool<Task>> allPools) {
    this.runner = runner;
    this.room = room;
    this.first = first;
    this.allPools = allPools;
  }

  <T> CompletableFuture<T> submit(Callable<T> work, Intake intake) {
    Work<T> submission = new Work<>(work);
    intake.intercept(
        submission,
        Mdc.capture(JobOptions.defaults()),
        (same, options) -> submission.enter(options));
    return submission;
  }

  private Pool<Task> below(Worker worker) {
    Pool<Task> pool =
        deeper.computeIfAbsent(
            worker.pool.depth + 1,
            depth -> {
              Pool<Task> made = Pool.ofTasks(first.threads, first.size, depth);
              allPools.add(made);
              return made;
            });
    pool.grow();
    return pool;
  }

  private final class Work<T> extends Submission<T> implements Task {
    private JobOptions options = JobOptions.defaults();
    private long id;
    private int depth;

    Work(Callable<T> work) {
      super(work);
    }

    Job enter(JobOptions chosen) {
      Worker caller = Worker.current(first.threads);
      Pool<Task> pool = caller == null ? first : below(caller);
      options = chosen;
      depth = pool.depth;
      id = room.enter(1);
      pool.source.add(this);
      return this;
    }

    @Override
    protected synchronized void awaitedEarly() {
      Worker caller = Worker.current(first.threads);
      if (caller != null && caller.pool.depth >= depth) {
        Pool<Task> pool = below(caller);
        depth = pool.depth;
        room.reenter(1);
        pool.source.add(this);
      }
    }

    @Override
    public void runOn(Worker worker) {
      room.leave(1);
      if (begin()) {
        Attempt attempt = new Attempt(runner, id, this, options);
        Throwable error = worker.call(attempt);
        worker.takeEnding(attempt);
        // The future's callbacks, an executor's error handler among them, run on this thread.
        Thread.interrupted();
        end(error);
        worker.tidy();
      }
    }

    @Override
    public void drop(QueueException reason) {
      failUnstarted(reason);
      room.leave(1);
    }
  }
}
