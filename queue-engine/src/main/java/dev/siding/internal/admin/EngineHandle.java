package dev.siding.internal.admin;

import static com.google.common.base.Preconditions.checkArgument;

import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Parent;
import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job as its pusher sees it. */
final class EngineHandle implements JobHandle, Parent.Source {
  private final JobRepository repository;
  private final JobCommands commands;
  private final NewJob newJob;
  private final Instant pushed = SystemClock.now();

  EngineHandle(JobRepository repository, JobCommands commands, NewJob newJob) {
    this.commands = commands;
    this.repository = repository;
    this.newJob = newJob;
  }

  private long rowId() {
    JobRow original = newJob.duplicateOf;
    return original == null ? newJob.id() : original.id();
  }

  private JobSpec spec() {
    JobRow original = newJob.duplicateOf;
    return original == null ? newJob.spec() : original.spec();
  }

  @Override
  public boolean duplicate() {
    return newJob.duplicateOf != null;
  }

  @Override
  public Parent asParent() {
    return spec().asParent();
  }

  @Override
  public String id() {
    return Long.toString(rowId());
  }

  @Override
  public JobState state() {
    return row().state();
  }

  @Override
  public JobInfo info() {
    JobRow row = row();
    StoreReader reader = repository.reader();
    JobRecords stored = spec().lastRecords.isEmpty() ? JobRecords.of(reader, List.of(row)) : null;
    // Read again, since memory may have pruned the job meanwhile.
    List<JobRecord> left = spec().lastRecords;
    return JobSearch.info(
        row, stored != null && left.isEmpty() ? stored : new JobRecords(reader, left), repository);
  }

  @Override
  public boolean cancel() {
    return !commands.cancel(List.of(rowId())).isEmpty();
  }

  @Override
  public JobState await(Duration limit) {
    checkArgument(!limit.isNegative(), "A limit must not be negative, but is %s.", limit);
    repository.completions.await(rowId(), this::isOver, limit);
    return state();
  }

  /** A job that was stored and is lost will never end. */
  private boolean isOver() {
    boolean stored = wasStored();
    return find().map(row -> row.state().hasEnded()).orElse(stored);
  }

  private boolean wasStored() {
    return newJob.committed || spec().last() != null;
  }

  private JobRow row() {
    return find()
        .orElseThrow(
            () ->
                new QueueException(
                    "Job "
                        + rowId()
                        + " is not in the store, and there is no record of how it ended. "
                        + (wasStored()
                            ? "The store has lost it, as after a flush, a restore or a failover, or"
                                + " it was pruned over a week ago."
                            : "The transaction that pushed it is still open, or was rolled"
                                + " back.")));
  }

  private Optional<JobRow> find() {
    StoreReader reader = repository.reader();
    Optional<JobRow> found = reader.find(rowId());
    if (!repository.policy.shared()) {
      return found.or(() -> Optional.ofNullable(spec().last()));
    }
    Optional<JobRow> known = found.or(() -> afterRemoval(reader));
    known.ifPresent(spec()::remember);
    return known;
  }

  private Optional<JobRow> afterRemoval(StoreReader reader) {
    JobRow last = spec().last();
    JobState end =
        last != null && last.state() == JobState.SUCCEEDED
            ? null
            : Tombstones.read(reader::findKeys, List.of(rowId())).get(rowId());
    if (end == null || (last != null && last.state() == end)) {
      return Optional.ofNullable(last).filter(row -> row.state().hasEnded());
    }
    JobRow seen =
        last != null ? last : JobRow.fresh(rowId(), spec(), Micros.of(pushed), Micros.of(pushed));
    return Optional.of(
        seen.ended(
            end, seen.at(), seen.attempts() + (end == JobState.CANCELLED ? 0 : 1), seen.notes()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EngineHandle handle
        && handle.repository == repository
        && handle.rowId() == rowId();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(rowId());
  }

  @Override
  public String toString() {
    return "job " + rowId();
  }
}
