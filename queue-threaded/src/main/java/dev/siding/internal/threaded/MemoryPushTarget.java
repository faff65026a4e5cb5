package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.store.Codec;
import dev.siding.internal.worker.AfterCommitPush;
import dev.siding.internal.worker.CapacityLimiter;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.HostTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes the threaded backend's jobs that need a row. Each counts towards the capacity from its id
 * on.
 */
final class MemoryPushTarget implements PushTarget {
  private final MemoryDispatcher dispatcher;
  private final WorkerAllocation allocation;
  private final CapacityLimiter limiter;
  private final HostIntegration host;
  private final Consumer<List<NewJob>> writer;
  private final AfterCommitPush afterCommit;

  MemoryPushTarget(
      MemoryDispatcher dispatcher,
      WorkerAllocation allocation,
      CapacityLimiter limiter,
      HostIntegration host) {
    this.dispatcher = dispatcher;
    this.allocation = allocation;
    this.limiter = limiter;
    this.host = host;
    this.writer = dispatcher.engine.pushWriter::write;
    this.afterCommit = new AfterCommitPush(dispatcher.engine.pushWriter, this, writer);
  }

  /** Stores jobs that have the same options, waiting once for the capacity for them all. */
  void pushAll(Job[] jobs, JobOptions options) {
    List<NewJob> newJobs = new ArrayList<>(jobs.length);
    long id = limiter.acquire(jobs.length);
    for (Job job : jobs) {
      newJobs.add(new NewJob(id++, Codec.IN_MEMORY.encode(job, options)));
    }
    write(newJobs, writer);
  }

  @Override
  public long nextId() {
    return limiter.acquire(1);
  }

  @Override
  public void accept(List<NewJob> jobs) {
    HostTransaction open = host.transaction();
    if (open == null) {
      write(jobs, writer);
    } else {
      checkServed(jobs);
      open.atEnd(afterCommit, jobs);
    }
  }

  @Override
  public void write(List<NewJob> jobs, Consumer<List<NewJob>> chosen) {
    checkServed(jobs);
    dispatcher.enqueue(jobs, chosen);
  }

  /** Discards all the jobs if it refuses one. */
  private void checkServed(List<NewJob> jobs) {
    for (NewJob job : jobs) {
      String queue = job.spec().options.queue();
      if (job.isJob() && allocation.groupOf(queue) == WorkerAllocation.NONE) {
        discard(jobs.size());
        throw new PushException(
            "No worker serves the queue \""
                + queue
                + "\", and the threaded backend has no other process that could. Change"
                + " siding.queues or siding.workers.");
      }
    }
  }

  @Override
  public void discard(int jobs) {
    limiter.release(jobs);
  }
}
