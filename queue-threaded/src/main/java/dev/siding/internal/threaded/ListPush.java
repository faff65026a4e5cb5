package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.Intake;
import dev.siding.internal.Mdc;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** One pushAll, fed onto the lane a piece at a time as room appears. */
final class ListPush {
  private final Lane lane;
  private final List<Job> piece = new ArrayList<>();
  private JobOptions options = JobOptions.defaults();
  private long taken;

  ListPush(Lane lane) {
    this.lane = lane;
  }

  void feed(Iterable<? extends Job> jobs, Intake intake) {
    JobOptions given = Mdc.capture(JobOptions.defaults());
    BiFunction<Job, JobOptions, Job> add = this::add;
    try {
      for (Job job : jobs) {
        intake.intercept(job, given, add);
      }
      flush();
    } catch (RuntimeException e) {
      throw Intake.partly(taken, e);
    }
  }

  private Job add(Job job, JobOptions its) {
    if (piece.size() == lane.longestList() || !its.equals(options)) {
      flush();
      options = its;
    }
    piece.add(job);
    return job;
  }

  private void flush() {
    if (!piece.isEmpty()) {
      lane.push(piece.toArray(new Job[0]), options);
      taken += piece.size();
      piece.clear();
    }
  }
}
