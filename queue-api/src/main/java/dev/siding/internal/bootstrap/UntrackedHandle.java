package dev.siding.internal.bootstrap;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.internal.support.Refusal;
import java.time.Duration;

/** The handle of a job on a backend that keeps no track of its jobs. It refuses everything. */
public record UntrackedHandle(Queue backend) implements JobHandle {
  /** What {@link Queue#push(Job, JobOptions)} does on a backend that only has {@code push(Job)}. */
  public static JobHandle push(Queue backend, Job job, JobOptions options) {
    checkNone(backend, PushInterceptors.optionsOf(job, options));
    backend.push(job);
    return new UntrackedHandle(backend);
  }

  public static void checkNone(Queue backend, JobOptions options) {
    if (!options.equals(JobOptions.defaults())) {
      throw Refusal.of(backend, "the option " + String.join(" or ", options.names()));
    }
  }

  @Override
  public String id() {
    throw refusal("id()");
  }

  @Override
  public boolean duplicate() {
    return false;
  }

  @Override
  public JobState state() {
    throw refusal("state()");
  }

  @Override
  public JobInfo info() {
    throw refusal("info()");
  }

  @Override
  public boolean cancel() {
    throw refusal("cancel()");
  }

  @Override
  public JobState await(Duration limit) {
    throw refusal("await()");
  }

  private UnsupportedOperationException refusal(String method) {
    return Refusal.of(backend, "a handle's " + method);
  }
}
