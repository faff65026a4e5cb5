package dev.siding.internal.submit;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.support.FailureReporter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** A queue as an executor. Nobody holds these tasks' futures, so their failures are reported. */
public record QueueExecutor(Queue queue, FailureReporter failures) implements Executor {
  private record Task(Runnable task) implements Job, Callable<Boolean> {
    @Override
    public void run() {
      task.run();
    }

    @Override
    public Boolean call() {
      run();
      return true;
    }
  }

  @Override
  public void execute(Runnable runnable) {
    Task task = new Task(requireNonNull(runnable, "task"));
    CompletableFuture<?> future;
    try {
      future = queue.submit(task);
    } catch (PushException refused) {
      throw new RejectedExecutionException(refused.getMessage(), refused);
    }
    var unused =
        future.whenComplete(
            (result, error) -> {
              if (error != null) {
                boolean ran = !(future instanceof Submission<?> submission && submission.dropped());
                failures.report(
                    new JobFailure(
                        "task",
                        task,
                        error,
                        ran ? 1 : 0,
                        ran ? JobFailure.Next.DEAD : JobFailure.Next.NOT_RUN));
              }
            });
  }
}
