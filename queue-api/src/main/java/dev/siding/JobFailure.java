package dev.siding;

import java.time.Duration;
import java.util.Optional;

/**
 * A job that failed or was not run, and what happens to it next.
 *
 * @param id the job's id
 * @param job the job
 * @param error what it threw, or why it was not run
 * @param attempt how many attempts it has had, this one included
 * @param next what happens to it now
 * @param retryIn how long until the next attempt, if there is to be one
 */
public record JobFailure(
    String id, Job job, Throwable error, int attempt, Next next, Optional<Duration> retryIn) {
  /** A failure that no retry follows. */
  public JobFailure(String id, Job job, Throwable error, int attempt, Next next) {
    this(id, job, error, attempt, next, Optional.empty());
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
