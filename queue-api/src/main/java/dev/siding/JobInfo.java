package dev.siding;

import dev.siding.internal.support.StandIn;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A job's details at one moment.
 *
 * @param id the job's id
 * @param type the name of its class
 * @param arguments its fields, with {@link Secret} ones masked: the stored JSON, or in memory its
 *     {@code toString()}
 * @param state where it is in its life
 * @param options its named queue, priority, meta and so on
 * @param attempts how many attempts it has used, a running one included
 * @param errors its failed attempts, oldest first: the last 100, the last 10 with a stack trace
 * @param pushedAt when it was pushed
 * @param dueAt when it is, or last was, due to run
 * @param startedAt when its last attempt began; the threaded backend does not time plain jobs
 * @param endedAt when it ended, likewise
 * @param progress how far it last said it had come
 * @param result what it left for its pusher
 * @param worker the id of the process that claimed it last
 */
public record JobInfo(
    String id,
    String type,
    String arguments,
    JobState state,
    JobOptions options,
    int attempts,
    List<FailedAttempt> errors,
    Instant pushedAt,
    Instant dueAt,
    Optional<Instant> startedAt,
    Optional<Instant> endedAt,
    Optional<Progress> progress,
    Optional<String> result,
    Optional<String> worker) {

  /** The job's named queue. */
  public String queue() {
    return options.queue();
  }

  /** The values stored with the job. */
  public Map<String, String> meta() {
    return options.meta();
  }

  /**
   * What one attempt threw.
   *
   * @param attempt which attempt it was
   * @param at when it failed
   * @param type the name of the error's class
   * @param message the error's message, or nothing
   * @param stackTrace the error's stack trace with its causes, or nothing
   */
  public record FailedAttempt(
      int attempt, Instant at, String type, String message, String stackTrace) {}

  /**
   * How far a job has come.
   *
   * @param done from 0 to the total
   * @param total in whatever the job counts
   */
  public record Progress(long done, long total) {}

  /** A job's type as traces name it: the name of its class, or "submitted" for such work. */
  public static String typeOf(Job job) {
    return job instanceof StandIn standIn ? standIn.type() : job.getClass().getName();
  }
}
