package dev.siding.internal.store;

import dev.siding.JobOptions;
import dev.siding.JobState;
import java.time.Duration;

/**
 * One version of a job, as a store holds it.
 *
 * @param at orders its partition: when it is due while it waits, else when it came to this state
 * @param due when it is, or last was, due
 * @param started when it was last claimed; 0 if never, as for a job that ran with no row
 * @param attempts how many attempts it has finished
 * @param worker who claimed it last
 * @param claim the version that its last claim made; with the worker, that claim's token
 * @param version goes up by one with every write
 */
public record JobRow(
    long id,
    JobSpec spec,
    JobState state,
    long at,
    long pushed,
    long due,
    long started,
    int attempts,
    long worker,
    int claim,
    int version,
    Notes notes) {

  /** A job that has just been pushed. */
  public static JobRow fresh(long id, JobSpec spec, long now, long due) {
    return new JobRow(id, spec, waitingState(due, now), due, now, due, 0, 0, 0, 0, 0, Notes.NONE);
  }

  private static JobState waitingState(long due, long now) {
    return due > now ? JobState.SCHEDULED : JobState.READY;
  }

  /** What {@link Transaction#claim} makes of a ready row. */
  public JobRow claimed(long by, long now) {
    return new JobRow(
        id,
        spec,
        JobState.RUNNING,
        now,
        pushed,
        due,
        now,
        attempts,
        by,
        version + 1,
        version + 1,
        notes);
  }

  /** The next version, scheduled or ready. */
  public JobRow waiting(long until, long now, int used, Notes noted) {
    return next(waitingState(until, now), until, until, used, noted);
  }

  /** The next version, to run again after a delay. With none it still goes behind all that wait. */
  public JobRow again(Duration delay, long now, int used, Notes noted) {
    long until = delay.isZero() ? Math.max(now, due) + 1 : Micros.later(now, delay);
    return next(delay.isZero() ? JobState.READY : JobState.SCHEDULED, until, until, used, noted);
  }

  /** The next version, in a state that has ended. */
  public JobRow ended(JobState end, long now, int used, Notes noted) {
    return next(end, now, due, used, noted);
  }

  /** The next version of a job that is cancelled while it waits. */
  public JobRow cancelled(long now) {
    return ended(JobState.CANCELLED, now, attempts, notes);
  }

  /** The next version, at the same position. */
  public JobRow noting(Notes noted) {
    return next(state, at, due, attempts, noted);
  }

  /** The next version, waiting elsewhere but due when it was. */
  public JobRow movedTo(JobState to, long when) {
    return next(to, when, due, attempts, notes);
  }

  /** The same version, noting that it has just come to the state in which it waits. */
  public JobRow movedAt(long now) {
    return noting(notes.withSaved(Notes.MOVED, Long.toString(now))).withVersion(version);
  }

  /** Notes that this job would not do all of its work again, so that no push coalesces with it. */
  public Notes resuming(Notes noted) {
    return options().coalesce().isPresent() ? noted.withSaved(Notes.RESUMES, "true") : noted;
  }

  public JobRow withVersion(int number) {
    return new JobRow(
        id, spec, state, at, pushed, due, started, attempts, worker, claim, number, notes);
  }

  /** Whether a change to this job can move others. */
  public boolean isCoordinated() {
    return spec.coordinated || notes.has(Notes.Mark.AWAITED);
  }

  private JobRow next(JobState to, long when, long until, int used, Notes noted) {
    return new JobRow(
        id, spec, to, when, pushed, until, started, used, worker, claim, version + 1, noted);
  }

  public boolean hasRates() {
    return spec.coordinated && !spec.options.rates().isEmpty();
  }

  public JobOptions options() {
    return spec.options;
  }

  public String queue() {
    return spec.options.queue();
  }

  /** Priority orders only the ready; every other partition goes by time alone. */
  public int rank() {
    return state == JobState.READY ? spec.options.priority() : 0;
  }

  public Cursor cursor() {
    return new Cursor(rank(), at, id);
  }

  public boolean isWaiting() {
    return state != JobState.RUNNING && !state.hasEnded();
  }

  /** Whether the claim that made {@code held} still holds this row. */
  public boolean isClaimedAs(JobRow held) {
    return state == JobState.RUNNING && worker == held.worker && claim == held.claim;
  }
}
