package dev.siding.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;

import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.Parent;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Spec;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job as its pusher sees it. */
final class Handle implements JobHandle, Parent.Source {
  private final Engine engine;
  private final Draft draft;
  private final Instant pushed = Instant.now();

  Handle(Engine engine, Draft draft) {
    this.engine = engine;
    this.draft = draft;
  }

  private long rowId() {
    Row original = draft.duplicateOf;
    return original == null ? draft.id() : original.id();
  }

  private Spec spec() {
    Row original = draft.duplicateOf;
    return original == null ? draft.spec() : original.spec();
  }

  @Override
  public boolean duplicate() {
    return draft.duplicateOf != null;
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
    Row row = row();
    Catalog catalog = engine.store.catalog();
    JobRecords records = JobRecords.of(catalog, List.of(row));
    List<JobRecord> left = spec().lastRecords;
    return Listing.info(row, left.isEmpty() ? records : new JobRecords(catalog, left), engine);
  }

  @Override
  public boolean cancel() {
    return !new Steering(engine).cancel(List.of(rowId())).isEmpty();
  }

  @Override
  public JobState await(Duration limit) {
    checkArgument(!limit.isNegative(), "A limit must not be negative, but is %s.", limit);
    engine.endings.await(rowId(), this::isOver, limit);
    return state();
  }

  /** A job that was stored and is lost will never end. */
  private boolean isOver() {
    boolean stored = wasStored();
    return find().map(row -> row.state().hasEnded()).orElse(stored);
  }

  private boolean wasStored() {
    return draft.committed || spec().last() != null;
  }

  private Row row() {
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

  private Optional<Row> find() {
    Catalog catalog = engine.store.catalog();
    Optional<Row> found = catalog.find(rowId());
    if (!(engine.store instanceof SharedStore)) {
      return found.or(() -> Optional.ofNullable(spec().last()));
    }
    Optional<Row> known = found.or(() -> afterRemoval(catalog));
    known.ifPresent(spec()::remember);
    return known;
  }

  private Optional<Row> afterRemoval(Catalog catalog) {
    Row last = spec().last();
    JobState end =
        last != null && last.state() == JobState.SUCCEEDED
            ? null
            : Tombstones.read(catalog::findKeys, List.of(rowId())).get(rowId());
    if (end == null || (last != null && last.state() == end)) {
      return Optional.ofNullable(last).filter(row -> row.state().hasEnded());
    }
    Row seen =
        last != null ? last : Row.fresh(rowId(), spec(), Micros.of(pushed), Micros.of(pushed));
    return Optional.of(
        seen.ended(
            end, seen.at(), seen.attempts() + (end == JobState.CANCELLED ? 0 : 1), seen.notes()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Handle handle && handle.engine == engine && handle.rowId() == rowId();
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
