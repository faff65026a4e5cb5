package dev.siding.internal.worker;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.submit.Submission;

/** Submitted work on the workers' queue. Only the first worker to come runs it. */
record SubmittedTask(ExecutionConfig config, long id, Submission<?> future, JobOptions options)
    implements Job {
  @Override
  public void run() {
    Worker worker = Worker.current();
    future.runOnce(() -> worker.call(new SingleAttempt(config, id, future, options)));
    worker.resetThread();
  }
}
