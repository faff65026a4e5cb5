package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.OwnRow;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The first attempt of a job from the lane. It has no row unless it fails, or someone looks: its
 * worker and the looker race to move it on from {@code RUNNING}.
 */
final class PlainRun extends Attempt {
  private static final AtomicIntegerFieldUpdater<PlainRun> PHASE =
      AtomicIntegerFieldUpdater.newUpdater(PlainRun.class, "phase");
  private static final int RUNNING = 0;
  private static final int SUCCEEDED = 1;
  private static final int HELD = 2;
  private static final int FILED = 3;

  private final Lane lane;
  final long pushed;
  private volatile int phase;

  PlainRun(Lane lane, long id, Job job, JobOptions options, long pushed) {
    super(lane.runner, id, job, options, 1);
    this.lane = lane;
    this.pushed = pushed;
  }

  /** False if it has a row by now, so that its outcome must be written. */
  boolean succeed() {
    return PHASE.compareAndSet(this, RUNNING, SUCCEEDED);
  }

  @Override
  protected OwnRow makeOwnRow() {
    return lane.ownRow(this);
  }

  boolean isRunningWithoutRow() {
    return phase == RUNNING;
  }

  boolean hasSucceeded() {
    return phase == SUCCEEDED || phase == FILED;
  }

  /** Its row, if it is running and has none yet. */
  Optional<Row> hold() {
    return PHASE.compareAndSet(this, RUNNING, HELD)
        ? Optional.of(row(JobState.RUNNING, 0))
        : Optional.empty();
  }

  /** Its row, if it has succeeded and has none yet. */
  Optional<Row> file() {
    return PHASE.compareAndSet(this, SUCCEEDED, FILED)
        ? Optional.of(row(JobState.SUCCEEDED, 1))
        : Optional.empty();
  }

  private Row row(JobState state, int attempts) {
    return new Row(
        rowId(),
        Codec.IN_MEMORY.encode(job(), options()),
        state,
        pushed,
        pushed,
        pushed,
        0,
        attempts,
        0,
        0,
        0,
        Notes.NONE);
  }
}
