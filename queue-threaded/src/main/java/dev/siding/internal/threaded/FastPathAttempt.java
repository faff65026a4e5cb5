package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.RunningJobWriter;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The first attempt of a job from the fast path. It has no row unless it fails, or someone reads:
 * its worker and the reader race to move it on from {@code RUNNING}.
 */
public final class FastPathAttempt extends Attempt {
  private static final AtomicIntegerFieldUpdater<FastPathAttempt> PHASE =
      AtomicIntegerFieldUpdater.newUpdater(FastPathAttempt.class, "phase");
  private static final int RUNNING = 0;
  private static final int SUCCEEDED = 1;
  private static final int HAS_ROW = 2;
  private static final int RECORDED = 3;

  private final FastPath fastPath;
  final long pushed;
  private volatile int phase;

  FastPathAttempt(FastPath fastPath, long id, Job job, JobOptions options, long pushed) {
    super(fastPath.config, id, job, options, 1);
    this.fastPath = fastPath;
    this.pushed = pushed;
  }

  /** False if it has a row by now, so that its outcome must be written. */
  boolean succeed() {
    return PHASE.compareAndSet(this, RUNNING, SUCCEEDED);
  }

  @Override
  protected RunningJobWriter makeWriter() {
    return fastPath.writerFor(this);
  }

  boolean isRunningWithoutRow() {
    return phase == RUNNING;
  }

  @Override
  protected long waitedNanos() {
    return (fastPath.now() - pushed) * 1000;
  }

  @Override
  public boolean isOver() {
    return phase == SUCCEEDED || phase == RECORDED;
  }

  /** Its row, if it is running and has none yet. */
  Optional<JobRow> toRunningRow() {
    return PHASE.compareAndSet(this, RUNNING, HAS_ROW)
        ? Optional.of(row(JobState.RUNNING, 0))
        : Optional.empty();
  }

  /** Its row, if it has succeeded and has none yet. */
  Optional<JobRow> toSucceededRow() {
    return PHASE.compareAndSet(this, SUCCEEDED, RECORDED)
        ? Optional.of(row(JobState.SUCCEEDED, 1))
        : Optional.empty();
  }

  private JobRow row(JobState state, int attempts) {
    return new JobRow(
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
