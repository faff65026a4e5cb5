package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.worker.CapacityLimiter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** How jobs that need a row get into the threaded backend's store. */
final class Entrance implements AtomicPush.Doorway {
  private final MemoryDispatcher dispatcher;
  private final WorkerGroups groups;
  private final CapacityLimiter limiter;

  Entrance(MemoryDispatcher dispatcher, WorkerGroups groups, CapacityLimiter limiter) {
    this.dispatcher = dispatcher;
    this.groups = groups;
    this.limiter = limiter;
  }

  /** Stores jobs that have the same options. */
  void push(List<Job> jobs, JobOptions options) {
    List<NewJob> newJobs = new ArrayList<>(jobs.size());
    long id = limiter.acquire(jobs.size());
    for (Job job : jobs) {
      newJobs.add(new NewJob(id++, dispatcher.engine.encode(job, options)));
    }
    write(newJobs);
  }

  /** A draft has a place in the room, which {@link #write} or {@link #discard} must account for. */
  @Override
  public NewJob draft(Job job, JobOptions options) {
    return new NewJob(limiter.acquire(1), dispatcher.engine.encode(job, options));
  }

  @Override
  public void write(List<NewJob> newJobs) {
    write(newJobs, dispatcher.engine::push);
  }

  void write(List<NewJob> newJobs, Consumer<List<NewJob>> writer) {
    check(newJobs);
    dispatcher.enqueue(newJobs, writer);
  }

  /** Discards the drafts if it refuses one. */
  void check(List<NewJob> newJobs) {
    for (NewJob newJob : newJobs) {
      String queue = newJob.spec().options.queue();
      if (newJob.isJob() && groups.groupOf(queue) == WorkerGroups.NONE) {
        discard(newJobs.size());
        throw new PushException(
            "No worker serves the queue \""
                + queue
                + "\", and the threaded backend has no other process that could. Change"
                + " siding.queues or siding.workers.");
      }
    }
  }

  @Override
  public void discard(int newJobs) {
    limiter.release(newJobs);
  }
}
