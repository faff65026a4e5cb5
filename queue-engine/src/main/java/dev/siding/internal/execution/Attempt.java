package dev.siding.internal.execution;

import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobInfo;
import dev.siding.JobListener;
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
 * One run of one job, with its context, MDC, interceptors and listeners. Every backend runs jobs
 * with this. What the job saves on its way goes through a {@link RunningJobWriter}.
 */
public abstract class Attempt implements JobContext {
  private static final int LONGEST_MESSAGE = 2_000;
  private static final int LONGEST_STACK_TRACE = 16_000;

  private final ExecutionConfig config;
  private final long id;
  private final Job job;
  private final JobOptions options;
  private final int number;
  final boolean startedAsLast;
  private @Nullable Duration snooze;
  private JobListener.@Nullable Event timed;
  private boolean concluded;
  volatile boolean cancelled;
  private volatile @Nullable RunningJobWriter writer;

  protected Attempt(ExecutionConfig config, long id, Job job, JobOptions options, int number) {
    this.config = config;
    this.id = id;
    this.job = job;
    this.options = options;
    this.number = number;
    this.startedAsLast = config.retries.isLast(number);
  }

  /** False for work that never has a row. Listeners are not told of it. */
  protected boolean isStored() {
    return true;
  }

  /** The name of the job's class, as it was pushed. */
  protected String type() {
    return job.getClass().getName();
  }

  /** How long it has been since the job was due. */
  protected long waitedNanos() {
    return 0;
  }

  /** Called when the job first saves something. */
  protected abstract RunningJobWriter makeWriter();

  /** Whether the job has returned, and there is nothing left to write or report. */
  public boolean isOver() {
    return false;
  }

  /** Runs the job and returns what it threw. The caller puts the thread's state back. */
  public final @Nullable Throwable call() {
    if (!config.listeners.arePresent() || !isStored()) {
      return runJob();
    }
    Duration waited = Duration.ofNanos(Math.max(0, waitedNanos()));
    config.listeners.started(
        new JobListener.Event(id(), type(), options, number, waited, Duration.ZERO));
    long start = SystemClock.nanos();
    Throwable error = runJob();
    Duration ran = Duration.ofNanos(SystemClock.nanos() - start);
    timed = new JobListener.Event(id(), type(), options, number, waited, ran);
    return error;
  }

  private @Nullable Throwable runJob() {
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

  /** Tells the listeners that heard of the start how the attempt ended. */
  public final void tellListeners(Outcome outcome) {
    if (timed != null) {
      config.listeners.ended(timed, outcome);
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
    Duration retryIn = config.retries.retryDelay(this, error);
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
    snooze = Backoff.capped(delay, "A snooze");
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
    return options.batch().isEmpty() || !isStored() ? Optional.empty() : writer().batch();
  }

  /** Readies a job that has just succeeded to run once more, unless it would never be run twice. */
  public final boolean startOver() {
    if (!isStored() || isSnoozed() || writer().isExactlyOnce()) {
      return false;
    }
    writer().startOver();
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
