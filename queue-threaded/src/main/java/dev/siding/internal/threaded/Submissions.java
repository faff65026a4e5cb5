package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.Intake;
import dev.siding.internal.Submission;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.OnlyAttempt;
import dev.siding.internal.engine.Runner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Runs submitted work on a pool, with {@link Spares} for when its workers wait for that work. */
final class Submissions {
  private final Runner runner;
  private final Room room;
  private final Pool<Task> pool;
  private final Spares spares;

  Submissions(Runner runner, Room room, Pool<Task> pool, Spares spares) {
    this.runner = runner;
    this.room = room;
    this.pool = pool;
    this.spares = spares;
  }

  <T> CompletableFuture<T> submit(Callable<T> work, Intake intake) {
    Work<T> submission = new Work<>(work);
    intake.accept(submission, JobOptions.defaults(), (same, options) -> submission.enter(options));
    return submission;
  }

  /** Fails the futures of work that has not begun, once the workers have been stopped. */
  void dropWaiting() {
    QueueException reason = new QueueException("The queue closed before this work's turn came.");
    for (Task task : pool.source) {
      if (task instanceof Work<?> work) {
        work.failUnstarted(reason);
      }
    }
  }

  final class Work<T> extends Submission<T> implements Task {
    private JobOptions options = JobOptions.defaults();
    private long id;

    Work(Callable<T> work) {
      super(work);
    }

    private Job enter(JobOptions chosen) {
      options = chosen;
      if (!room.isClosed()) {
        pool.start();
      }
      id = room.enter(1);
      pool.source.add(this);
      spares.watch(this);
      return this;
    }

    @Override
    protected void awaitedEarly() {
      spares.standIn(this);
    }

    @Override
    protected void stoppedWaiting() {
      room.leave(1);
    }

    @Override
    public void runOn(Worker worker) {
      if (begin()) {
        Attempt attempt = new OnlyAttempt(runner, id, this, options);
        worker.starting(attempt);
        installMdc();
        Throwable error = attempt.call();
        worker.ended();
        // The future's callbacks run next, and the work's interrupt is not theirs.
        Thread.interrupted();
        end(error);
        worker.tidy();
      }
    }
  }
}
