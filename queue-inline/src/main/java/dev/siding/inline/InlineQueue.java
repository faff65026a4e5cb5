package dev.siding.inline;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.CurrentJob;
import dev.siding.internal.Intake;
import dev.siding.internal.Mdc;
import dev.siding.internal.Once;
import dev.siding.internal.QueueExecutor;
import dev.siding.internal.Setup;
import dev.siding.internal.Submission;
import dev.siding.internal.Text;
import dev.siding.internal.ThreadState;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.Runner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs each job at once, on the caller's thread. What the job throws reaches the caller: as it is
 * if unchecked, else as the cause of a {@link dev.siding.QueueException}.
 */
public final class InlineQueue implements Queue {
  private final Runner runner;
  private final Intake intake;
  private final AtomicLong ids = new AtomicLong();
  private final Once closed = new Once();

  public InlineQueue() {
    this(Setup.plain(null));
  }

  /** For {@link dev.siding.Queues} only: {@code Setup} is internal. */
  public InlineQueue(Setup setup) {
    runner = new Runner(this, setup);
    intake = new Intake(setup.pushInterceptors());
  }

  /** Offers an object to jobs, through {@link dev.siding.JobContext#service}. */
  @CanIgnoreReturnValue
  public <T> InlineQueue service(Class<T> type, T service) {
    runner.services().put(type, service);
    return this;
  }

  @Override
  public void push(Job job) {
    accept(
        job,
        (attempt, error) -> {
          if (error != null) {
            Throwables.throwIfUnchecked(error);
            throw new QueueException("The " + attempt + ", threw " + Text.describe(error), error);
          }
        });
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    Submission<T> submission = new Submission<>(work);
    submission.begin();
    accept(submission, (attempt, error) -> submission.end(error));
    return submission;
  }

  @Override
  public Executor asExecutor() {
    return new QueueExecutor(this, runner.failures());
  }

  private void accept(Job job, BiConsumer<Attempt, @Nullable Throwable> ending) {
    JobContext outer = CurrentJob.slot().context;
    if (closed.isDone() && (outer == null || outer.queue() != this)) {
      throw Intake.closed();
    }
    intake.intercept(
        job,
        Mdc.capture(JobOptions.defaults()),
        (same, options) -> {
          Attempt attempt = new Attempt(runner, ids.incrementAndGet(), job, options);
          ThreadState caller = new ThreadState();
          Throwable error = attempt.call();
          caller.restore();
          if (error instanceof InterruptedException) {
            Thread.currentThread().interrupt();
          }
          ending.accept(attempt, error);
          return attempt;
        });
  }

  @Override
  public void awaitClose() {
    closed.await();
  }

  @Override
  public void close() {
    closed.run(() -> {});
  }
}
