package dev.siding;

import dev.siding.internal.support.Text;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A job that failed or was not run, and what happens to it next.
 *
 * @param id the job's id
 * @param job the job itself, whose own toString() shows its secrets; see {@link #description}
 * @param error what it threw, or why it was not run
 * @param attempt how many attempts it has had, this one included
 * @param next what happens to it now
 * @param retryIn how long until the next attempt, if there is to be one
 * @param options the options that it was pushed with
 */
public record JobFailure(
    String id,
    Job job,
    Throwable error,
    int attempt,
    Next next,
    Optional<Duration> retryIn,
    JobOptions options) {
  /** A failure of a job that has no options. */
  public JobFailure(
      String id, Job job, Throwable error, int attempt, Next next, Optional<Duration> retryIn) {
    this(id, job, error, attempt, next, retryIn, JobOptions.defaults());
  }

  /** A failure that no retry follows. */
  public JobFailure(String id, Job job, Throwable error, int attempt, Next next) {
    this(id, job, error, attempt, next, Optional.empty());
  }

  /** The job in one short line, with its {@link Secret} fields masked. */
  public String description() {
    return Text.describe(job);
  }

  /** The job's named queue. */
  public String queue() {
    return options.queue();
  }

  /** The values stored with the job. */
  public Map<String, String> meta() {
    return options.meta();
  }

  /** One line, with the job as {@link #description} gives it. */
  @Override
  public String toString() {
    return "JobFailure[id=%s, job=%s, queue=%s, error=%s, attempt=%s, next=%s%s]"
        .formatted(
            id,
            description(),
            queue(),
            Text.describe(error),
            attempt,
            next,
            retryIn.map(wait -> ", retryIn=" + Text.duration(wait)).orElse(""));
  }

  /** What happens to a job after a failure. */
  public enum Next {
    /** It will be tried again. */
    RETRY,
    /** It will not be tried again. */
    DEAD,
    /** It ignores an interrupt, and keeps its worker. The error's stack trace shows where it is. */
    STILL_RUNNING,
    /**
     * The queue closed before its turn, or a push that waited for a commit failed. If the cause has
     * an {@link PushException#unknownId}, the job may have been stored after all.
     */
    NOT_RUN
  }
}
