package dev.siding.internal.threaded;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.admin.Backlog;
import dev.siding.internal.store.Micros;
import dev.siding.internal.worker.Worker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One count of the fast path's jobs, taken while they move. The queue's capacity bounds its work.
 */
final class FastPathStats {
  private final List<Backlog.Group> groups = new ArrayList<>();
  private final Set<FastPathJobs> seen = new HashSet<>();
  private final long now;
  private int byTypeLeft;
  private long rest;
  private long restWaited;

  FastPathStats(int byType, long now) {
    this.byTypeLeft = byType;
    this.now = now;
  }

  void addRunning(Worker worker) {
    if (worker.latestAttempt() instanceof FastPathAttempt run && run.isRunningWithoutRow()) {
      add(JobState.RUNNING, run.job(), 0);
    }
    addWaiting(worker.task());
  }

  void addWaiting(@Nullable Job task) {
    // A list is on the queue once for each worker.
    if (task instanceof FastPathJobs list && seen.add(list)) {
      int index = list.firstWaiting();
      int size = list.size();
      for (; index < size && byTypeLeft > 0; index++, byTypeLeft--) {
        add(JobState.READY, list.job(index), Math.max(0, now - list.pushed(index)));
      }
      if (index < size) {
        rest += size - index;
        restWaited = Math.max(restWaited, now - list.pushed(index));
      }
    }
  }

  private void add(JobState state, Job job, long waited) {
    groups.add(group(state, Optional.of(job.getClass().getName()), 1, waited));
  }

  private static Backlog.Group group(
      JobState state, Optional<String> type, long jobs, long waited) {
    return new Backlog.Group(JobOptions.DEFAULT_QUEUE, state, type, jobs, Micros.duration(waited));
  }

  List<Backlog.Group> groups() {
    if (rest > 0) {
      groups.add(group(JobState.READY, Optional.empty(), rest, restWaited));
    }
    return groups;
  }
}
