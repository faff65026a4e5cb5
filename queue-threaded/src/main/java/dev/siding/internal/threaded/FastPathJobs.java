package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;

/**
 * A list of jobs on the fast path, with the same options and consecutive ids. It goes on the
 * workers' queue once for each worker, and they share it through one index, so that no job waits
 * behind a slow one while a worker is idle.
 *
 * <p>Single pushes add to the latest list until the workers have taken all that it has. A busy
 * pusher and the workers thus meet on the queue once a list, not once a job.
 */
final class FastPathJobs implements Task {
  private static final AtomicIntegerFieldUpdater<FastPathJobs> NEXT =
      AtomicIntegerFieldUpdater.newUpdater(FastPathJobs.class, "next");
  private static final AtomicIntegerFieldUpdater<FastPathJobs> STATE =
      AtomicIntegerFieldUpdater.newUpdater(FastPathJobs.class, "state");

  /** No job can be added. Whoever sets this accounts for the list's share of the capacity. */
  private static final int SEALED = Integer.MIN_VALUE;

  private final FastPath fastPath;
  private final Job[] jobs;

  /** One time for each job, or one for all. */
  private final long[] pushed;

  private final JobOptions options;
  private final long firstId;

  /** How many jobs it has, and whether it is sealed. */
  private volatile int state;

  private volatile int next;

  /** The jobs of one pushAll. */
  FastPathJobs(FastPath fastPath, Job[] jobs, JobOptions options, long firstId, long now) {
    this(fastPath, jobs, jobs.length, new long[] {now}, options, firstId);
  }

  private FastPathJobs(
      FastPath fastPath, Job[] jobs, int size, long[] pushed, JobOptions options, long firstId) {
    this.fastPath = fastPath;
    this.jobs = jobs;
    this.pushed = pushed;
    this.options = options;
    this.firstId = firstId;
    STATE.lazySet(this, size);
  }

  /** One job, with space for so many in all. */
  static FastPathJobs startingWith(
      FastPath fastPath, Job job, JobOptions options, long id, long now, int length) {
    Job[] jobs = new Job[length];
    long[] pushed = new long[length];
    jobs[0] = job;
    pushed[0] = now;
    return new FastPathJobs(fastPath, jobs, 1, pushed, options, id);
  }

  /** Adds the job if it has the next id. Returns its index, or 0 if it was not added. */
  int tryAdd(Job job, JobOptions its, long id, long now) {
    int index = state;
    if (index != id - firstId || index == jobs.length || !hasOptions(its)) {
      return 0;
    }
    // Only the pusher that has this id writes here, and nobody reads it before the size has grown.
    jobs[index] = job;
    pushed[index] = now;
    return STATE.compareAndSet(this, index, index + 1) ? index : 0;
  }

  boolean hasOptions(JobOptions others) {
    return options.equals(others);
  }

  int size() {
    return state & ~SEALED;
  }

  int firstWaiting() {
    return next;
  }

  Job job(int index) {
    return jobs[index];
  }

  long pushed(int index) {
    return pushed[Math.min(index, pushed.length - 1)];
  }

  @Override
  public void runOn(Worker worker) {
    for (int size = 0; ; ) {
      int index = next;
      if (index >= size && (size = sealUnlessLongerThan(index)) <= index) {
        return;
      }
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
        size = sealUnlessLongerThan(size);
      }
      fastPath.run(
          new FastPathAttempt(fastPath, firstId + index, jobs[index], options, pushed(index)),
          worker);
    }
  }

  /** Seals the list if so many jobs, which have been taken, are all. Returns its size. */
  private int sealUnlessLongerThan(int taken) {
    if (state == taken && STATE.compareAndSet(this, taken, taken | SEALED)) {
      fastPath.limiter.release(taken);
    }
    return size();
  }

  /** Seals the list. Returns the share of the capacity that is now the caller's to account for. */
  int seal() {
    return Math.max(0, STATE.getAndUpdate(this, now -> now | SEALED));
  }

  /** Takes a sealed list's jobs that have not begun, as rows. */
  List<JobRow> takeRest() {
    List<JobRow> rows = new ArrayList<>();
    for (int index = NEXT.getAndSet(this, size()); index < size(); index++) {
      rows.add(
          JobRow.fresh(
              firstId + index,
              Codec.IN_MEMORY.encode(jobs[index], options),
              pushed(index),
              pushed(index)));
    }
    return rows;
  }

  @Override
  public boolean isShared() {
    return true;
  }
}
