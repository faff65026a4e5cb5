package dev.siding.internal.worker;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.support.Submission;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Runs submitted work on a pool, with {@link Spares} for when its workers wait for that work. */
public final class Submissions {
  private final ExecutionConfig config;
  private final CapacityLimiter limiter;
  private final Pool<Task> pool;
  private final Spares spares;

  Submissions(ExecutionConfig config, CapacityLimiter limiter, Pool<Task> pool, Spares spares) {
    this.config = config;
    this.limiter = limiter;
    this.pool = pool;
    this.spares = spares;
  }

  <T> CompletableFuture<T> submit(Callable<T> work, PushInterceptors interceptors) {
    Work<T> submission = new Work<>(work);
    interceptors.accept(
        submission, JobOptions.defaults(), (same, options) -> submission.enter(options));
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
      if (!limiter.isClosed()) {
        pool.start();
      }
      id = limiter.acquire(1);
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
      limiter.release(1);
    }

    @Override
    public void runOn(Worker worker) {
      if (begin()) {
        Attempt attempt = new SingleAttempt(config, id, this, options);
        worker.starting(attempt);
        installMdc();
        Throwable error = attempt.call();
        worker.ended();
        // The future's callbacks run next, and the work's interrupt is not theirs.
        Thread.interrupted();
        end(error);
        worker.resetThread();
      }
    }
  }
}
