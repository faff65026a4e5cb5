package dev.siding.internal.lifecycle;

import com.google.common.collect.Maps;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.SavedState;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes what came of claims. */
public record OutcomeWriter(UnitOfWork unit) {
  private static final Duration SOONEST_LOOK = Duration.ofSeconds(1);
  private static final Duration LATEST_LOOK = Duration.ofMinutes(1);

  /**
   * Writes without reading. Only a row that changed while it ran is read, and decided again. A
   * claim whose row another transaction holds is deferred.
   */
  public void settle(List<ClaimedJob> ended) {
    unit.settled = ended;
    List<JobRow> changed = new ArrayList<>(ended.size());
    List<Long> touched = new ArrayList<>();
    for (ClaimedJob claim : ended) {
      claim.deferred = false;
      if (claim.usedTransaction || claim.metLock) {
        touched.add(claim.row.id());
      } else {
        changed.add(after(claim.row, claim));
      }
    }
    touched.addAll(unit.apply(changed));
    if (!touched.isEmpty()) {
      settleAfterReading(ended, touched);
    }
  }

  private void settleAfterReading(List<ClaimedJob> ended, List<Long> touched) {
    Map<Long, JobRow> current = new HashMap<>();
    unit.tx.tryLock(touched).forEach(row -> current.put(row.id(), row));
    touched.removeAll(current.keySet());
    Map<Long, JobRow> busy = Maps.uniqueIndex(unit.tx.peek(touched), JobRow::id);
    List<JobRow> again = new ArrayList<>();
    for (ClaimedJob claim : ended) {
      JobRow row = current.getOrDefault(claim.row.id(), busy.get(claim.row.id()));
      if (row != null && row.isClaimedAs(claim.row)) {
        if (busy.containsKey(row.id())) {
          claim.deferred = true;
        } else {
          again.add(after(row, claim));
        }
      }
    }
    unit.apply(again);
  }

  private JobRow after(JobRow row, ClaimedJob claim) {
    if (row.spec().coordinated && !claim.hasBegun()) {
      refundPermits(claim.row);
    }
    JobRow next = after(row, claim.outcome());
    SavedState saved = claim.saved();
    if (saved == null) {
      return next;
    }
    boolean succeeded = next.state() == JobState.SUCCEEDED;
    List<JobRecord> records = new ArrayList<>(saved.unwritten());
    records.removeIf(
        record ->
            succeeded
                && record.kind() == JobRecord.Kind.STATUS
                && record.name().equals(JobRecords.RESULT));
    unit.records().add(records);
    Notes notes =
        succeeded
            ? saved.succeeded(next.notes())
            : saved.hasSteps() ? UniqueKeys.resuming(row, next.notes()) : next.notes();
    return next.noting(notes).withVersion(next.version());
  }

  /** For a claim that ends with its job not started. */
  public void refundPermits(JobRow claimed) {
    if (!claimed.options().rates().isEmpty()) {
      unit.coordination().limiters.refund(claimed);
    }
  }

  /** The row that a running one becomes. */
  public JobRow after(JobRow row, Outcome outcome) {
    JobRow next = decide(row, outcome);
    return next.isWaiting() ? next.movedAt(unit.now) : next;
  }

  private JobRow decide(JobRow row, Outcome outcome) {
    long now = unit.now;
    int used = row.attempts() + 1;
    Notes before = row.notes();
    Notes notes =
        before
            .with(Mark.CANCELLING, false)
            .with(Mark.COMMITTED, false)
            .with(Mark.UNKNOWN_TYPE, false)
            .withSaved(Notes.MOVED, null);
    if (outcome instanceof Outcome.Lost) {
      notes = UniqueKeys.resuming(row, notes);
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
      return row.again(nextLook(row), now, row.attempts(), notes.with(Mark.UNKNOWN_TYPE, true));
    }
    if (outcome instanceof Outcome.Lost lost) {
      if (Suspicion.convicts(notes, lost.evidence())) {
        return row.ended(
            JobState.DEAD,
            now,
            used,
            failure(
                row,
                notes.clearedOfSuspicion(),
                used,
                QueueException.class.getName(),
                Suspicion.KILLER,
                ""));
      }
      notes = Suspicion.after(notes, lost.evidence());
      if (!lost.delay().isZero()) {
        return row.again(lost.delay(), now, row.attempts(), notes);
      }
    }
    return row.waiting(row.due(), now, row.attempts(), notes);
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
  private Duration nextLook(JobRow row) {
    Duration tenthOfAge = Micros.duration((unit.now - row.pushed()) / 10);
    return Collections.min(
        List.of(LATEST_LOOK, Collections.max(List.of(SOONEST_LOOK, tenthOfAge))));
  }
}
