package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.bootstrap.PushInterceptors;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiFunction;

/** One pushAll, fed in a piece at a time as capacity is freed. */
final class BulkPush {
  private final FastPath fastPath;
  private final MemoryPushTarget target;
  private final Job[] piece;
  private int size;
  private JobOptions options = JobOptions.defaults();
  private long taken;

  BulkPush(FastPath fastPath, MemoryPushTarget target, Iterable<? extends Job> jobs) {
    this.fastPath = fastPath;
    this.target = target;
    // A piece is counted until its last job starts, so it is a small part of the capacity.
    int longest = Math.min(1024, fastPath.limiter.capacity / 64);
    piece =
        new Job
            [Math.max(
                1,
                jobs instanceof Collection<?> known ? Math.min(known.size(), longest) : longest)];
  }

  void feed(Iterable<? extends Job> jobs, PushInterceptors interceptors) {
    BiFunction<Job, JobOptions, Job> add = this::add;
    JobOptions given = interceptors.withMdc(JobOptions.defaults());
    try {
      for (Job job : jobs) {
        interceptors.intercept(job, PushInterceptors.optionsOf(job, given), add);
      }
      flush();
    } catch (Exception e) {
      // Kotlin code may throw a checked exception here.
      throw PushInterceptors.partly(taken, e);
    }
  }

  private Job add(Job job, JobOptions its) {
    if (size == piece.length || !its.equals(options)) {
      flush();
      options = its;
    }
    piece[size++] = job;
    return job;
  }

  private void flush() {
    if (size == 0) {
      return;
    }
    Job[] jobs = Arrays.copyOf(piece, size);
    if (fastPath.takes(options)) {
      fastPath.push(jobs, options);
    } else {
      target.pushAll(jobs, options);
    }
    taken += size;
    size = 0;
  }
}
