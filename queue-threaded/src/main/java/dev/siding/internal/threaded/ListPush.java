package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.Intake;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiFunction;

/** One pushAll, fed in a piece at a time as room appears. */
final class ListPush {
  private final Desk desk;
  private final Job[] piece;
  private int size;
  private JobOptions options = JobOptions.defaults();
  private long taken;

  ListPush(Desk desk, Iterable<? extends Job> jobs) {
    this.desk = desk;
    // A piece keeps its room until its last job starts, so it is a small part of the capacity.
    int longest = Math.min(1024, desk.lane.room.capacity / 64);
    piece =
        new Job
            [Math.max(
                1,
                jobs instanceof Collection<?> known ? Math.min(known.size(), longest) : longest)];
  }

  void feed(Iterable<? extends Job> jobs, Intake intake) {
    BiFunction<Job, JobOptions, Job> add = this::add;
    JobOptions given = intake.withMdc(JobOptions.defaults());
    try {
      for (Job job : jobs) {
        intake.intercept(job, Intake.optionsOf(job, given), add);
      }
      flush();
    } catch (Exception e) {
      // Kotlin code may throw a checked exception here.
      throw Intake.partly(taken, e);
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
    if (desk.lane.takes(options)) {
      desk.lane.push(jobs, options);
    } else {
      desk.entrance.push(Arrays.asList(jobs), options);
    }
    taken += size;
    size = 0;
  }
}
