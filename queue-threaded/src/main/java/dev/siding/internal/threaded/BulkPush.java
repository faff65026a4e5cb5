package dev.siding.internal.threaded;

import com.google.common.primitives.Ints;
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
    int longest = fastPath.longestList;
    piece =
        new Job
            [jobs instanceof Collection<?> known
                ? Ints.constrainToRange(known.size(), 1, longest)
                : longest];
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
