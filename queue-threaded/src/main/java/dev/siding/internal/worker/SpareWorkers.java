package dev.siding.internal.worker;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.support.SharedTimer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a waiting worker gets a spare, as {@link NestedWork} explains. A spare runs only
 * submitted work, never a pushed job, and then ends.
 */
final class SpareWorkers {
  private static final Duration STALL = Duration.ofSeconds(1);

  private final Queue queue;
  private final BackendConsumer consumer;
  private final WorkerGroup group;
  private final WorkerGroup spares;
  private final AtomicBoolean watchingGroup = new AtomicBoolean();

  SpareWorkers(Queue queue, BackendConsumer consumer, WorkerGroup group) {
    this.queue = queue;
    this.consumer = consumer;
    this.group = group;
    this.spares = consumer.addGroup(0);
  }

  /** This thread has called get or join on work that has not begun. */
  void onWait(SubmittedTask task) {
    if (Worker.currentOf(queue) != null && group.workers.stream().noneMatch(Worker::isIdle)) {
      consumer.addWorker(spares, task);
    }
  }

  /** For waits that the future does not hear of, such as one on allOf or on a latch. */
  void watch(SubmittedTask task) {
    Worker parent = Worker.currentOf(queue);
    Attempt attempt = parent == null ? null : parent.attempt();
    if (parent != null && attempt != null) {
      if (parent.nested == null || !parent.nested.isParentRunning()) {
        parent.nested =
            new NestedWork(
                () -> attempt.equals(parent.attempt()),
                work -> consumer.addWorker(spares, work::run));
      }
      parent.nested.add(task.future(), task::run);
    } else if (!watchingGroup.get() && watchingGroup.compareAndSet(false, true)) {
      checkGroupLater(List.of());
    }
  }

  private void checkGroupLater(List<Attempt> blockedBefore) {
    var unused = SharedTimer.after(STALL, () -> checkGroup(blockedBefore));
  }

  /**
   * The last resort: every worker has long been blocked on a future, maybe one of another's work.
   */
  private void checkGroup(List<Attempt> blockedBefore) {
    List<Attempt> blocked =
        group.workers.stream()
            .filter(SpareWorkers::isBlockedOnFuture)
            .map(Worker::attempt)
            .filter(Objects::nonNull)
            .toList();
    if (blocked.size() >= group.size
        && blocked.equals(blockedBefore)
        && spares.workers.size() < group.size) {
      consumer.addWorker(spares, this::runWhileAllBlocked);
    }
    watchingGroup.set(false);
    if (!group.jobs.isEmpty() && !group.isStopped() && watchingGroup.compareAndSet(false, true)) {
      checkGroupLater(blocked);
    }
  }

  private void runWhileAllBlocked() {
    for (Job job : group.jobs) {
      if (job instanceof SubmittedTask task
          && !group.isStopped()
          && group.workers.stream().allMatch(SpareWorkers::isBlockedOnFuture)) {
        task.run();
      }
    }
  }

  private static boolean isBlockedOnFuture(Worker worker) {
    Object blocker = LockSupport.getBlocker(worker.thread);
    return worker.replaced
        || (blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class);
  }
}
