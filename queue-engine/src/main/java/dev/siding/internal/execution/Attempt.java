package dev.siding.internal.execution;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.config.Mdc;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.support.Backoff;
import dev.siding.internal.support.CurrentJob;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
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

  private record Timing(Observer observer, String type, long waitedNanos, long ranNanos) {}

  private final ExecutionConfig config;
  private final long id;
  private final Job job;
  private final JobOptions options;
  private final int number;
  private final boolean last;
  private @Nullable Duration snooze;
  private @Nullable Timing timing;
  private boolean concluded;
  volatile boolean cancelled;
  @Nullable RunningJobWriter writer;

  public Attempt(ExecutionConfig config, long id, Job job, JobOptions options, int number) {
    this.config = config;
    this.id = id;
    this.job = job;
    this.options = options;
    this.number = number;
    this.last = number >= config.lastAttempt;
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

  /** As {@link #call}, and keeps the times for {@link #tellObserver}. */
  public final @Nullable Throwable callTimed(Observer observer, String type, long waitedNanos) {
    long start = SystemClock.nanos();
    Throwable error = call();
    timing = new Timing(observer, type, Math.max(0, waitedNanos), SystemClock.nanos() - start);
    return error;
  }

  /** Says how the attempt ended, if it was timed. */
  public final void tellObserver(Outcome outcome) {
    if (timing != null) {
      timing.observer.attempted(
          options.queue(), timing.type, outcome, timing.waitedNanos, timing.ranNanos);
    }
  }

  private void proceed(int index) throws Exception {
    if (index == config.interceptors.size()) {
      job.run();
    } else {
      config.interceptors.get(index).aroundRun(job, () -> proceed(index + 1));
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
    if (writer != null && writer.hasCommitted()) {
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
            shortened(Text.stackTrace(error))),
        retryIn);
  }

  /** Ends at a line's end if it can, so that errors with messages of other lengths share frames. */
  private static String shortened(String trace) {
    int lineEnd = trace.lastIndexOf('\n', LONGEST_STACK_TRACE - 4);
    return trace.length() > LONGEST_STACK_TRACE && lineEnd > LONGEST_STACK_TRACE / 2
        ? trace.substring(0, lineEnd) + "\n..."
        : Ascii.truncate(trace, LONGEST_STACK_TRACE, "...");
  }

  private @Nullable Duration retryIn(Throwable error) {
    if (last || config.lastAttempt == 1 || number >= config.maxAttempts(options)) {
      return null;
    }
    try {
      return job.givesUpOn(error) ? null : Backoff.held(job.backoff(number), "A backoff");
    } catch (Throwable broken) {
      config.failures.logAside(
          job,
          () -> "The backoff or givesUpOn of " + this + ", failed. It gets the usual backoff.",
          broken);
      return Backoff.after(number);
    }
  }

  /** Reports the job as dead while it still runs, because nothing will be here to see it end. */
  public final void abandon(Throwable why) {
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
    config.failures.report(
        new JobFailure(id(), job, error, number, next, Optional.ofNullable(retryIn), options));
  }

  public final Job job() {
    return job;
  }

  @Override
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
    return config.services.get(type);
  }

  @Override
  public final Queue queue() {
    return config.queue;
  }

  @Override
  public void snooze(Duration delay) {
    snooze = Backoff.held(delay, "A snooze");
  }

  /** For a job that has no row until it needs one. */
  protected RunningJobWriter makeWriter() {
    throw new UnsupportedOperationException(
        "This work is tried once and is not stored, so it has nothing to save to. Push it to a"
            + " queue as a job.");
  }

  private RunningJobWriter writer() {
    if (writer == null) {
      writer = makeWriter();
    }
    return writer;
  }

  @Override
  public final void succeedWithin(Connection transaction) {
    try {
      writer().succeedWithin(transaction);
    } catch (QueueException e) {
      throw config.services.host().translate(e);
    }
  }

  @Override
  public final void step(String name, Job work) throws Exception {
    writer().step(name, work);
  }

  @Override
  public final Optional<String> cursor() {
    return writer().cursor();
  }

  @Override
  public final void checkpoint(String cursor) {
    writer().checkpoint(cursor);
  }

  @Override
  public final void progress(long done, long total) {
    writer().progress(done, total);
  }

  @Override
  public final void result(String result) {
    writer().result(result);
  }

  @Override
  public final Optional<Batch> batch() {
    return writer == null ? Optional.empty() : writer.batch();
  }

  /** Readies a job that has just succeeded to run once more, unless it would never be run twice. */
  public final boolean startOver() {
    if (writer == null || isSnoozed() || writer.isExactlyOnce()) {
      return false;
    }
    writer.startOver();
    return true;
  }

  @Override
  public boolean cancelled() {
    return cancelled;
  }

  @Override
  public final boolean closing() {
    return config.closing;
  }

  @Override
  public final String toString() {
    return "job " + id + ", " + Text.describe(job);
  }
}
