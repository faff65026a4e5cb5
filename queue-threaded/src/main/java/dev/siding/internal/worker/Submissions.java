package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.submit.Submission;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs submitted work on a group of workers, with {@link SpareWorkers} for when they wait for it.
 */
public final class Submissions {
  private final ExecutionConfig config;
  private final CapacityLimiter limiter;
  private final BackendConsumer consumer;
  private final WorkerGroup group;
  private final SpareWorkers spares;

  Submissions(
      ExecutionConfig config,
      CapacityLimiter limiter,
      BackendConsumer consumer,
      WorkerGroup group) {
    this.config = config;
    this.limiter = limiter;
    this.consumer = consumer;
    this.group = group;
    this.spares = new SpareWorkers(config.queue, consumer, group);
  }

  <T> CompletableFuture<T> submit(Callable<T> work, PushInterceptors interceptors) {
    Work<T> future = new Work<>(work);
    interceptors.accept(
        future,
        JobOptions.defaults(),
        (same, options) -> {
          if (!limiter.isClosed()) {
            consumer.startWorkers(group);
          }
          SubmittedTask task = new SubmittedTask(config, limiter.acquire(1), future, options);
          future.task = task;
          group.jobs.add(task);
          spares.watch(task);
          return task;
        });
    return future;
  }

  /** Fails the futures of work that has not begun, once the workers have been stopped. */
  void dropWaiting() {
    QueueException reason = new QueueException("The queue closed before this work's turn came.");
    for (Job job : group.jobs) {
      if (job instanceof SubmittedTask task) {
        task.future().failUnstarted(reason);
      }
    }
  }

  private final class Work<T> extends Submission<T> {
    @Nullable SubmittedTask task;

    Work(Callable<T> work) {
      super(work);
    }

    @Override
    protected void awaitedEarly() {
      spares.onWait(requireNonNull(task));
    }

    @Override
    protected void stoppedWaiting() {
      limiter.release(1);
    }
  }
}
