package dev.siding;

/**
 * A job that failed or was not run, and what happens to it next.
 *
 * @param id the job's id
 * @param job the job
 * @param error what it threw, or why it was not run
 * @param attempt how many attempts it has had, this one included
 * @param next what happens to it now
 */
public record JobFailure(String id, Job job, Throwable error, int attempt, Next next) {
  /** What happens to a job after a failure. */
  public enum Next {
    /** It will not be tried again. */
    DEAD,
    /** The queue closed before its turn. This report is all that is left of it. */
    NOT_RUN
  }
}
