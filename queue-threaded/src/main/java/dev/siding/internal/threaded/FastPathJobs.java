package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.execution.Listeners;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * One or more jobs on the fast path. A list goes on the queue once for each worker, and they share
 * it through one index, so that no job waits behind a slow one while a worker is idle.
 */
public final class FastPathJobs implements Task {
  private static final AtomicIntegerFieldUpdater<FastPathJobs> NEXT =
      AtomicIntegerFieldUpdater.newUpdater(FastPathJobs.class, "next");

  private final FastPath fastPath;

  /** A job, or an array of them. A single push is not worth an array. */
  private final Object jobs;

  private final JobOptions options;
  private final long firstId;
  final long pushed;
  private volatile int next;

  FastPathJobs(FastPath fastPath, Object jobs, JobOptions options, long firstId, long pushed) {
    this.fastPath = fastPath;
    this.jobs = jobs;
    this.options = options;
    this.firstId = firstId;
    this.pushed = pushed;
  }

  int size() {
    return jobs instanceof Job[] many ? many.length : 1;
  }

  int firstWaiting() {
    return next;
  }

  Job job(int index) {
    return jobs instanceof Job[] many ? many[index] : (Job) jobs;
  }

  @Override
  public void runOn(Worker worker) {
    int size = size();
    for (int index = next; index < size; index = next) {
      if (fastPath.suspended) {
        fastPath.moveToStore(this);
        return;
      }
      if (!NEXT.compareAndSet(this, index, index + 1)) {
        // Another worker is taking jobs this very moment, and is far quicker without a rival.
        LockSupport.parkNanos(1);
        continue;
      }
      if (index == size - 1) {
        fastPath.limiter.release(size);
      }
      fastPath.run(
          new FastPathAttempt(fastPath, firstId + index, job(index), options, pushed), worker);
    }
  }

  /**
   * Takes the jobs that have not begun, as rows. If there are any, the list's share of the capacity
   * is theirs.
   */
  List<JobRow> takeRest() {
    List<JobRow> rows = new ArrayList<>();
    for (int index = NEXT.getAndSet(this, size()); index < size(); index++) {
      rows.add(
          JobRow.fresh(
              firstId + index, Codec.IN_MEMORY.encode(job(index), options), pushed, pushed));
    }
    return rows;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  void tellOfPush(Listeners listeners) {
    for (int index = 0; index < size(); index++) {
      listeners.pushed(firstId + index, job(index).getClass().getName(), options);
    }
  }
}
