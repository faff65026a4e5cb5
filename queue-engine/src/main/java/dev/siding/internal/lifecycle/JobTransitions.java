package dev.siding.internal.lifecycle;

import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The state machine for running jobs: what a row becomes, given the outcome of its claim. */
public record JobTransitions(UnitOfWork unit) {
  private static final Duration SHORTEST_UNKNOWN_TYPE_DELAY = Duration.ofSeconds(1);
  private static final Duration LONGEST_UNKNOWN_TYPE_DELAY = Duration.ofMinutes(1);

  public JobRow after(JobRow row, Outcome outcome) {
    JobRow next = decide(row, outcome);
    return next.isWaiting() ? next.movedAt(unit.now()) : next;
  }

  private JobRow decide(JobRow row, Outcome outcome) {
    long now = unit.now();
    int used = row.attempts() + 1;
    Notes before = row.notes();
    Notes notes =
        before
            .with(Mark.CANCELLING, false)
            .with(Mark.COMMITTED, false)
            .with(Mark.UNKNOWN_TYPE, false)
            .withSaved(Notes.MOVED, null);
    if (outcome instanceof Outcome.Lost) {
      notes = row.resuming(notes);
    }
    if (before.has(Mark.COMMITTED)) {
      return row.ended(JobState.SUCCEEDED, now, used, notes.clearedOfSuspicion());
    }
    if (before.has(Mark.CANCELLING) || outcome instanceof Outcome.Cancelled) {
      return row.ended(
          JobState.CANCELLED,
          now,
          outcome instanceof Outcome.HandedBack ? row.attempts() : used,
          notes);
    }
    if (outcome instanceof Outcome.Done) {
      return row.ended(JobState.SUCCEEDED, now, used, notes.clearedOfSuspicion());
    }
    if (outcome instanceof Outcome.Failed failed) {
      JobInfo.FailedAttempt error = failed.error();
      notes =
          failure(
              row,
              notes.clearedOfSuspicion(),
              used,
              error.type(),
              error.message(),
              error.stackTrace());
      Duration retryIn = failed.retryIn();
      return retryIn == null
          ? row.ended(JobState.DEAD, now, used, notes)
          : row.again(retryIn, now, used, notes);
    }
    if (outcome instanceof Outcome.Snoozed snoozed) {
      return row.again(snoozed.delay(), now, row.attempts(), notes.clearedOfSuspicion());
    }
    if (outcome instanceof Outcome.Postponed postponed) {
      return row.again(postponed.delay(), now, row.attempts(), notes);
    }
    if (outcome instanceof Outcome.UnknownType) {
      return row.again(
          unknownTypeDelay(row), now, row.attempts(), notes.with(Mark.UNKNOWN_TYPE, true));
    }
    if (outcome instanceof Outcome.Lost lost) {
      if (Suspicion.isPoison(notes, lost.evidence())) {
        return row.ended(
            JobState.DEAD,
            now,
            used,
            failure(
                row,
                notes.clearedOfSuspicion(),
                used,
                QueueException.class.getName(),
                Suspicion.POISON_MESSAGE,
                ""));
      }
      notes = Suspicion.after(notes, lost.evidence());
      if (!lost.delay().isZero()) {
        return row.again(lost.delay(), now, row.attempts(), notes);
      }
    }
    // It was ready, even if it was pushed after this transaction read the time.
    return row.waiting(row.due(), Math.max(now, row.due()), row.attempts(), notes);
  }

  private Notes failure(
      JobRow row, Notes notes, int attempt, String type, String message, String stackTrace) {
    return unit.records()
        .addError(
            row.id(),
            notes,
            new JobInfo.FailedAttempt(
                attempt, Micros.instant(unit.wallNow()), type, message, stackTrace));
  }

  /** Soon during a deploy, and seldom for a class that is gone for good. */
  private Duration unknownTypeDelay(JobRow row) {
    Duration tenthOfAge = Micros.duration((unit.now() - row.pushed()) / 10);
    return Collections.min(
        List.of(
            LONGEST_UNKNOWN_TYPE_DELAY,
            Collections.max(List.of(SHORTEST_UNKNOWN_TYPE_DELAY, tenthOfAge))));
  }
}
