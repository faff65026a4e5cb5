package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.engine.Runner;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The way of plain jobs: straight onto the workers' {@link
 * java.util.concurrent.LinkedBlockingQueue}.
 */
final class Lane {
  final Room room;
  final Runner runner;

  /** Why no more jobs are to start, once closing has run out of time. */
  volatile @Nullable QueueException abandoned;

  private final Pool<Task> pool;
  private final AtomicLong notRun = new AtomicLong();

  Lane(Pool<Task> pool, Room room, Runner runner) {
    this.pool = pool;
    this.room = room;
    this.runner = runner;
  }

  /** A list keeps its room until its last job starts, so it is a small part of the capacity. */
  int longestList() {
    return Math.max(1, Math.min(1024, room.capacity / 64));
  }

  Job push(Job job, JobOptions options) {
    pool.source.add(new PlainJobs(this, job, options, room.enter(1)));
    return job;
  }

  void push(Job[] jobs, JobOptions options) {
    PlainJobs list = new PlainJobs(this, jobs, options, room.enter(jobs.length));
    pool.source.addAll(Collections.nCopies(Math.min(jobs.length, pool.size), list));
  }

  void notRun(long id, Job job, QueueException reason) {
    notRun.incrementAndGet();
    runner
        .failures()
        .report(new JobFailure(Long.toString(id), job, reason, 0, JobFailure.Next.NOT_RUN));
  }

  /** How many jobs were not run since this was last asked. */
  long takeNotRun() {
    return notRun.getAndSet(0);
  }
}
