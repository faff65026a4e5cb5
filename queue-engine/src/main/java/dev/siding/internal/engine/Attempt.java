package dev.siding.internal.engine;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.Backoff;
import dev.siding.internal.CurrentJob;
import dev.siding.internal.Limits;
import dev.siding.internal.Log;
import dev.siding.internal.Mdc;
import dev.siding.internal.Refusal;
import dev.siding.internal.Text;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of one job, with its context, MDC and interceptors. Every backend runs jobs with this,
 * and it touches no store.
 */
public class Attempt implements JobContext {
  private static final int LONGEST_MESSAGE = 2_000;
  private static final int LONGEST_STACK_TRACE = 16_000;

  private final Runner runner;
  private final long id;
  private final Job job;
  private final JobOptions options;
  private final int number;
  private final boolean last;
  private @Nullable Duration snooze;
  private boolean concluded;
  volatile boolean cancelled;

  public Attempt(Runner runner, long id, Job job, JobOptions options, int number) {
    this.runner = runner;
    this.id = id;
    this.job = job;
    this.options = options;
    this.number = number;
    this.last = number >= runner.lastAttempt;
  }

  /** Runs the job and returns what it threw. The caller puts the thread's state back. */
  public final @Nullable Throwable call() {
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
    if (index == runner.interceptors.size()) {
      job.run();
    } else {
      runner.interceptors.get(index).aroundRun(job, () -> proceed(index + 1));
    }
  }

  public final boolean isSnoozed() {
    return snooze != null;
  }

  /** Decides what follows from what {@link #call} returned, and reports a failure. */
  @CanIgnoreReturnValue
  public final Outcome conclude(@Nullable Throwable error) {
    if (error == null) {
      return snooze == null ? Outcome.DONE : new Outcome.Snoozed(snooze);
    }
    if (hasCommitted()) {
      Log.warn(
          "The " + this + ", threw after it had committed its success. It has succeeded.", error);
      return Outcome.DONE;
    }
    Duration retryIn = retryIn(error);
    reportOnce(error, retryIn == null ? JobFailure.Next.DEAD : JobFailure.Next.RETRY, retryIn);
    return new Outcome.Failed(
        error,
        new JobInfo.FailedAttempt(
            number,
            Instant.EPOCH,
            error.getClass().getName(),
            Ascii.truncate(Text.message(error), LONGEST_MESSAGE, "..."),
            Ascii.truncate(Text.stackTrace(error), LONGEST_STACK_TRACE, "...")),
        retryIn);
  }

  private @Nullable Duration retryIn(Throwable error) {
    if (last || runner.lastAttempt == 1 || number >= runner.maxAttempts(options)) {
      return null;
    }
    try {
      return job.givesUpOn(error) ? null : Limits.notNegative(job.backoff(number), "A backoff");
    } catch (Throwable broken) {
      Log.error(
          "The backoff or givesUpOn of " + this + ", failed. It gets the usual backoff.", broken);
      return Backoff.after(number);
    }
  }

  /** Reports the job as dead while it still runs, because nothing will be here to see it end. */
  public final void forsake(Throwable why) {
    reportOnce(why, JobFailure.Next.DEAD, null);
  }

  private void reportOnce(Throwable error, JobFailure.Next next, @Nullable Duration retryIn) {
    synchronized (this) {
      if (concluded) {
        return;
      }
      concluded = true;
    }
    report(error, next, retryIn);
  }

  final void report(Throwable error, JobFailure.Next next, @Nullable Duration retryIn) {
    runner.failures.report(
        new JobFailure(id(), job, error, number, next, Optional.ofNullable(retryIn)));
  }

  public final Job job() {
    return job;
  }

  public final JobOptions options() {
    return options;
  }

  public final long rowId() {
    return id;
  }

  @Override
  public final String id() {
    return Long.toString(id);
  }

  @Override
  public final int attempt() {
    return number;
  }

  @Override
  public final Optional<String> meta(String key) {
    return Optional.ofNullable(options.meta().get(key));
  }

  @Override
  public final <T> T service(Class<T> type) {
    return runner.services.get(type);
  }

  @Override
  public final Queue queue() {
    return runner.queue;
  }

  @Override
  public void snooze(Duration delay) {
    snooze = Limits.notNegative(delay, "A snooze");
  }

  @Override
  public void succeedWithin(Connection transaction) {
    throw Refusal.of(runner.queue, "succeedWithin(connection) for this work");
  }

  /** Whether the job has asked to run exactly once. */
  public boolean isExactlyOnce() {
    return false;
  }

  /** Whether the job's success has been committed already, so that nothing can make it fail. */
  boolean hasCommitted() {
    return false;
  }

  @Override
  public boolean cancelled() {
    return cancelled;
  }

  @Override
  public final boolean closing() {
    return runner.closing;
  }

  @Override
  public final String toString() {
    return "job " + id + ", " + Text.describe(job);
  }
}
