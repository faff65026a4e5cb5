package dev.siding.internal.execution;

import dev.siding.Job;
import dev.siding.JobOptions;
import java.time.Duration;
import java.util.concurrent.Future;

/** An attempt at work that has no row to come back to: submitted, or from a user's own source. */
public final class SingleAttempt extends Attempt {
  public SingleAttempt(ExecutionConfig config, long id, Job job, JobOptions options) {
    super(config, id, job, options, 1);
  }

  @Override
  protected boolean isStored() {
    return false;
  }

  @Override
  protected RunningJobWriter makeWriter() {
    throw new UnsupportedOperationException(
        "This work is tried once and is not stored, so it has nothing to save to. Push it to a"
            + " queue as a job.");
  }

  @Override
  public void snooze(Duration delay) {
    throw new UnsupportedOperationException(
        "This work is tried once, so it cannot snooze. Push it to a queue as a job.");
  }

  @Override
  public boolean cancelled() {
    return job() instanceof Future<?> future && future.isDone();
  }
}
