package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.engine.Census;
import dev.siding.internal.store.Line;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One count of the lane's jobs, taken while they move. The queue's capacity bounds its work. */
final class LaneCount {
  private static final Line READY = new Line(JobState.READY, JobOptions.DEFAULT_QUEUE);
  private static final Line RUNNING = new Line(JobState.RUNNING, JobOptions.DEFAULT_QUEUE);

  private final List<Census.Group> groups = new ArrayList<>();
  private final Set<PlainJobs> seen = new HashSet<>();
  private final long now;
  private int frontLeft;
  private long rest;
  private long restWaited;

  LaneCount(int front, long now) {
    this.frontLeft = front;
    this.now = now;
  }

  void addRunning(Worker worker) {
    if (worker.lastAttempt() instanceof PlainRun run && run.isRunningWithoutRow()) {
      add(RUNNING, run.job(), 0);
    }
    addWaiting(worker.task());
  }

  void addWaiting(@Nullable Task task) {
    // A list is on the lane once for each worker.
    if (task instanceof PlainJobs list && (list.size() == 1 || seen.add(list))) {
      long waited = Math.max(0, now - list.pushed);
      int index = list.firstWaiting();
      for (; index < list.size() && frontLeft > 0; index++, frontLeft--) {
        add(READY, list.job(index), waited);
      }
      if (index < list.size()) {
        rest += list.size() - index;
        restWaited = Math.max(restWaited, waited);
      }
    }
  }

  private void add(Line line, Job job, long waited) {
    groups.add(new Census.Group(line, job.getClass().getName(), 1, waited));
  }

  List<Census.Group> groups() {
    groups.add(new Census.Group(READY, null, rest, restWaited));
    return groups;
  }
}
