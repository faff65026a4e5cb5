package dev.siding.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Spec;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A job as its pusher sees it. */
record Handle(Engine engine, long rowId, Spec spec) implements JobHandle {
  @Override
  public String id() {
    return Long.toString(rowId);
  }

  @Override
  public JobState state() {
    return row().state();
  }

  @Override
  public JobInfo info() {
    return Listing.info(row(), engine.store.wallOffset());
  }

  @Override
  public boolean cancel() {
    return new Steering(engine).cancel(rowId);
  }

  @Override
  public JobState await(Duration limit) {
    checkArgument(!limit.isNegative(), "A limit must not be negative, but is %s.", limit);
    engine.endings.await(rowId, () -> state().hasEnded(), limit);
    return state();
  }

  private Row row() {
    return engine.store.catalog().find(rowId).orElseGet(() -> requireNonNull(spec.last));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Handle handle && handle.engine == engine && handle.rowId == rowId;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(rowId);
  }

  @Override
  public String toString() {
    return "job " + rowId;
  }
}
