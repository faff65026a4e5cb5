package dev.siding;

import java.time.Duration;

/**
 * Hears of this process's pushes and attempts, on threads that other jobs may be waiting for, so it
 * must be quick and must not push. What it throws is logged once and harms no job. Failures still
 * go to the log or the {@link ErrorHandler}. Submitted work is not reported.
 */
public interface JobListener {
  /**
   * A job was stored, by a push or a schedule. A duplicate is not. It may be called on another
   * pusher's thread.
   */
  default void onPush(Event job) {}

  /** An attempt is about to run. */
  default void onStart(Event job) {}

  /** An attempt has ended. Its outcome has yet to be written to the store. */
  default void onOutcome(Event job, Outcome outcome) {}

  /**
   * A job at one of those moments.
   *
   * @param id the job's id
   * @param type the name of its class
   * @param options the options that it was pushed with
   * @param attempt the attempt's number, from 1; 0 at the push
   * @param waited from when it was due until the attempt started; zero at the push
   * @param ran how long the attempt ran; zero until it has ended
   */
  record Event(
      String id, String type, JobOptions options, int attempt, Duration waited, Duration ran) {}

  /** How an attempt ended. */
  enum Outcome {
    /** The job is done. */
    SUCCEEDED,
    /** It failed, and will be tried again. */
    RETRIED,
    /** It failed, and will not be tried again. */
    DEAD,
    /** It asked to run again later. */
    SNOOZED,
    /** It was cancelled while it ran. */
    CANCELLED,
    /** It was stopped so that another worker can run it, as at a shutdown. */
    HANDED_BACK
  }
}
