package dev.siding.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;

import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.Awaited;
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
final class Handle implements JobHandle, Awaited {
  private final Engine engine;
  private final Draft draft;
  private final Instant pushed = Instant.now();

  /** When the job was last known to have a row, if this handle has seen one. */
  private volatile @Nullable Instant stored;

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
  public boolean isLongDone() {
    boolean shared = engine.store instanceof SharedStore;
    // A shared store keeps every job for some seconds at least.
    if (shared
        ? (!draft.committed && stored == null) || pushed.plusSeconds(2).isAfter(Instant.now())
        : spec().last == null) {
      return false;
    }
    JobState state = state();
    checkArgument(
        shared || state == JobState.SUCCEEDED,
        "Job %s is %s and is no longer kept, so nothing can wait for it.",
        id(),
        state);
    return state == JobState.SUCCEEDED;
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
    return Listing.info(row(), engine);
  }

  @Override
  public boolean cancel() {
    return !new Steering(engine).cancel(List.of(rowId())).isEmpty();
  }

  @Override
  public JobState await(Duration limit) {
    checkArgument(!limit.isNegative(), "A limit must not be negative, but is %s.", limit);
    engine.endings.await(
        rowId(), () -> find().filter(row -> row.state().hasEnded()).isPresent(), limit);
    return state();
  }

  private Row row() {
    return find()
        .orElseThrow(
            () ->
                new QueueException(
                    "Job "
                        + rowId()
                        + " is not in the store. "
                        + (stored == null && !draft.committed
                            ? "The transaction that pushed it is still open or was rolled back, or"
                                + " the job was pruned before this handle saw it."
                            : "It was pruned too long ago to say how it ended.")));
  }

  private Optional<Row> find() {
    Optional<Row> found = engine.store.catalog().find(rowId());
    if (!(engine.store instanceof SharedStore)) {
      return found.or(() -> Optional.ofNullable(spec().last));
    }
    if (found.isPresent()) {
      spec().last = found.get();
      stored = Instant.now();
      return found;
    }
    Row last = spec().last;
    Instant known = stored != null || !draft.committed ? stored : pushed;
    if (last != null && last.state() == JobState.SUCCEEDED) {
      return Optional.of(last);
    }
    if (known == null || known.plus(Tombstones.KEPT).isBefore(Instant.now())) {
      return Optional.ofNullable(last).filter(row -> row.state().hasEnded());
    }
    Row seen =
        last != null ? last : Row.fresh(rowId(), spec(), Micros.of(pushed), Micros.of(pushed));
    JobState end = Tombstones.endOf(engine.store.catalog(), rowId());
    spec().last =
        end == seen.state()
            ? seen
            : seen.ended(
                end,
                seen.at(),
                seen.attempts() + (end == JobState.CANCELLED ? 0 : 1),
                seen.notes());
    return Optional.of(spec().last);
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
