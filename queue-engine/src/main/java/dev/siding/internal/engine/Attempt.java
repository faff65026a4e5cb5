package dev.siding.internal.engine;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.CurrentJob;
import dev.siding.internal.Mdc;
import dev.siding.internal.Text;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of one job, with its context, MDC and interceptors. Every backend runs jobs with this.
 */
public final class Attempt implements JobContext {
  private final Runner runner;
  private final long id;
  private final Job job;
  private final JobOptions options;

  public Attempt(Runner runner, long id, Job job, JobOptions options) {
    this.runner = runner;
    this.id = id;
    this.job = job;
    this.options = options;
  }

  /** Runs the job and returns what it threw. The caller puts the thread's state back. */
  public @Nullable Throwable call() {
    CurrentJob slot = CurrentJob.slot();
    JobContext outer = slot.context;
    slot.context = this;
    try {
      Mdc.install(options);
      proceed(0);
      return null;
    } catch (Throwable error) {
      return error;
    } finally {
      slot.context = outer;
    }
  }

  private void proceed(int index) throws Exception {
    if (index == runner.interceptors().size()) {
      job.run();
    } else {
      runner.interceptors().get(index).aroundRun(job, () -> proceed(index + 1));
    }
  }

  public void report(Throwable error) {
    runner.failures().report(new JobFailure(id(), job, error, attempt(), JobFailure.Next.DEAD));
  }

  public Job job() {
    return job;
  }

  @Override
  public String id() {
    return Long.toString(id);
  }

  @Override
  public int attempt() {
    return 1;
  }

  @Override
  public Optional<String> meta(String key) {
    return Optional.ofNullable(options.meta().get(key));
  }

  @Override
  public <T> T service(Class<T> type) {
    return runner.services().get(type);
  }

  @Override
  public Queue queue() {
    return runner.queue();
  }

  @Override
  public String toString() {
    return "job " + id + ", " + Text.describe(job);
  }
}
