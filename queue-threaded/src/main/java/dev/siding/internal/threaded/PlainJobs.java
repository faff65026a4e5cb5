package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.engine.Attempt;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * One or more jobs on the lane. A list goes on it once for each worker, and they share it through
 * one index, so that no job waits behind a slow one while a worker is idle.
 */
final class PlainJobs implements Task {
  private static final AtomicIntegerFieldUpdater<PlainJobs> NEXT =
      AtomicIntegerFieldUpdater.newUpdater(PlainJobs.class, "next");

  private final Lane lane;

  /** A job, or an array of them. A single push is not worth an array. */
  private final Object jobs;

  private final JobOptions options;
  private final long firstId;
  private volatile int next;

  PlainJobs(Lane lane, Object jobs, JobOptions options, long firstId) {
    this.lane = lane;
    this.jobs = jobs;
    this.options = options;
    this.firstId = firstId;
  }

  private int size() {
    return jobs instanceof Job[] many ? many.length : 1;
  }

  private Job job(int index) {
    return jobs instanceof Job[] many ? many[index] : (Job) jobs;
  }

  @Override
  public void runOn(Worker worker) {
    int size = size();
    while (next < size) {
      QueueException abandoned = lane.abandoned;
      if (abandoned != null) {
        drop(abandoned);
        return;
      }
      int index = NEXT.getAndIncrement(this);
      if (index == size - 1) {
        lane.room.leave(size);
      }
      if (index < size) {
        worker.runOnce(new Attempt(lane.runner, firstId + index, job(index), options));
      }
    }
  }

  @Override
  public void drop(QueueException reason) {
    int size = size();
    int from = NEXT.getAndSet(this, size);
    for (int index = from; index < size; index++) {
      lane.notRun(firstId + index, job(index), reason);
    }
    if (from < size) {
      lane.room.leave(size);
    }
  }
}
