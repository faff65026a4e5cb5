package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.admin.Census;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.Worker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One count of the lane's jobs, taken while they move. The queue's capacity bounds its work. */
final class FastPathStats {
  private static final QueuePartition READY =
      new QueuePartition(JobState.READY, JobOptions.DEFAULT_QUEUE);
  private static final QueuePartition RUNNING =
      new QueuePartition(JobState.RUNNING, JobOptions.DEFAULT_QUEUE);

  private final List<Census.Group> groups = new ArrayList<>();
  private final Set<FastPathJobs> seen = new HashSet<>();
  private final long now;
  private int frontLeft;
  private long rest;
  private long restWaited;

  FastPathStats(int front, long now) {
    this.frontLeft = front;
    this.now = now;
  }

  void addRunning(Worker worker) {
    if (worker.lastAttempt() instanceof FastPathAttempt run && run.isRunningWithoutRow()) {
      add(RUNNING, run.job(), 0);
    }
    addWaiting(worker.task());
  }

  void addWaiting(@Nullable Task task) {
    // A list is on the lane once for each worker.
    if (task instanceof FastPathJobs list && (list.size() == 1 || seen.add(list))) {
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

  private void add(QueuePartition partition, Job job, long waited) {
    groups.add(new Census.Group(partition, job.getClass().getName(), 1, waited));
  }

  List<Census.Group> groups() {
    groups.add(new Census.Group(READY, null, rest, restWaited));
    return groups;
  }
}
