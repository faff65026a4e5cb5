package dev.siding.internal.execution;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.JobTransitions;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Writes what came of claims. */
public final class OutcomeWriter {
  private final JobRepository repository;
  private final ActivityLog activity;

  public OutcomeWriter(JobRepository repository, ActivityLog activity) {
    this.repository = repository;
    this.activity = activity;
  }

  public void write(List<ClaimedJob> ended) {
    write(ended, unit -> ended);
  }

  /** Writes the outcomes, and does {@code next} in the same transaction. */
  @CanIgnoreReturnValue
  public <T> T write(List<ClaimedJob> ended, Function<UnitOfWork, T> next) {
    try {
      return repository.write(
          unit -> {
            if (!ended.isEmpty()) {
              ended.forEach(claim -> claim.deferred = false);

              if (isWorthLockingAhead(ended)) {
                List<Long> ids = ended.stream().map(claim -> claim.row.id()).toList();
                List<JobRow> rows = ended.stream().map(claim -> claim.row).toList();
                writeAfterReading(unit, ended, ids, unit.coordinator().lockAhead(rows, ids));
              } else {
                writeWithoutReading(unit, ended);
              }
              long now = unit.now();
              unit.afterCommit = () -> activity.record(ended, now);
            }
            return next.apply(unit);
          });
    } catch (StoreException e) {
      // The next try passes over any row that is locked, so that one job holds up no others.
      ended.forEach(claim -> claim.metLock |= e.kind == StoreException.Kind.BUSY);
      throw e;
    }
  }

  /** Jobs with limits need reads anyway, and the rows that are locked with those need no check. */
  private boolean isWorthLockingAhead(List<ClaimedJob> ended) {
    return repository.policy.shared()
        && ended.size() <= Coordinator.MOST_LOCKED_AHEAD
        && ended.stream().anyMatch(claim -> !Limit.of(claim.row.options()).isEmpty());
  }

  /** Only a row that changed while it ran, as a cancelled one has, is read and decided again. */
  private static void writeWithoutReading(UnitOfWork unit, List<ClaimedJob> ended) {
    List<JobRow> changed = new ArrayList<>(ended.size());
    List<Long> touched = new ArrayList<>();
    for (ClaimedJob claim : ended) {

      if (claim.usedTransaction || claim.metLock) {
        touched.add(claim.row.id());
      } else {
        changed.add(after(unit, claim.row, claim));
      }
    }
    touched.addAll(unit.apply(changed));
    if (!touched.isEmpty()) {
      writeAfterReading(unit, ended, touched, unit.tx.rows(touched, RowLock.SKIP_LOCKED));
    }
  }

  /** A claim whose row another transaction has locked is deferred. */
  private static void writeAfterReading(
      UnitOfWork unit, List<ClaimedJob> ended, List<Long> ids, List<JobRow> read) {
    Map<Long, JobRow> current = Maps.uniqueIndex(read, JobRow::id);
    List<Long> missed = ids.stream().filter(id -> !current.containsKey(id)).toList();
    Map<Long, JobRow> locked = Maps.uniqueIndex(unit.tx.rows(missed, RowLock.NONE), JobRow::id);
    List<JobRow> again = new ArrayList<>();
    for (ClaimedJob claim : ended) {
      JobRow row = current.getOrDefault(claim.row.id(), locked.get(claim.row.id()));
      if (row != null && row.isClaimedAs(claim.row)) {
        if (locked.containsKey(row.id())) {
          claim.deferred = true;
        } else {
          again.add(after(unit, row, claim));
        }
      }
    }
    unit.apply(again);
  }

  /** The next row, with what the job has saved and not yet written. */
  private static JobRow after(UnitOfWork unit, JobRow row, ClaimedJob claim) {
    if (row.spec().coordinated && !claim.hasBegun()) {
      unit.refundPermits(claim.row);
    }
    JobRow next = new JobTransitions(unit).after(row, claim.outcome());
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
            : saved.hasSteps() ? row.resuming(next.notes()) : next.notes();
    return next.noting(notes).withVersion(next.version());
  }
}
