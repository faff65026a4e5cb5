package dev.siding.internal.worker;

import dev.siding.internal.execution.Attempt;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.worker.Submissions.Work;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a full pool from deadlocking on its own futures. A thread that waits for submitted work
 * gets a spare to run that work in its place, so about as many run at once as there are workers.
 */
final class Spares {
  private static final Duration FIRST_LOOK = Duration.ofMillis(1);
  private static final Duration LATER_LOOK = Duration.ofMillis(20);
  private static final Duration STALL = Duration.ofSeconds(1);

  /** Its workers each do one task and end. */
  final Pool<Task> spares;

  private final Pool<Task> pool;
  private final AtomicBoolean watchingPool = new AtomicBoolean();

  Spares(Pool<Task> pool) {
    this.pool = pool;
    this.spares = Pool.ofTasks(pool.threads, 0);
    spares.stopWhenEmpty();
  }

  /** The plain case: this thread has called get or join on work that has not begun. */
  void standIn(Work<?> work) {
    if (Worker.current(pool.threads) != null && pool.workers().stream().noneMatch(Worker::isIdle)) {
      spares.addWorker(work);
    }
  }

  /** For waits that the future does not hear of, such as one on allOf or on a latch. */
  void watch(Work<?> work) {
    Worker parent = Worker.current(pool.threads);
    Attempt attempt = parent == null ? null : parent.attempt();
    if (parent != null && attempt != null) {
      Brood brood = parent.brood;
      if (brood == null || !brood.attempt.equals(attempt)) {
        brood = new Brood(parent, attempt);
        parent.brood = brood;
      }
      brood.add(work);
    } else if (!watchingPool.get() && watchingPool.compareAndSet(false, true)) {
      lookAtPoolLater(List.of());
    }
  }

  /** The work that one attempt has submitted. While the attempt is parked, a spare runs it. */
  final class Brood implements Task {
    private final Worker parent;
    private final Attempt attempt;
    private final Deque<Work<?>> works = new ArrayDeque<>();
    private boolean tended;

    private Brood(Worker parent, Attempt attempt) {
      this.parent = parent;
      this.attempt = attempt;
    }

    private synchronized void add(Work<?> work) {
      works.add(work);
      if (!tended) {
        tended = true;
        lookLater(FIRST_LOOK);
      }
    }

    private synchronized @Nullable Work<?> next() {
      while (!works.isEmpty()
          && (!works.getFirst().isWaiting() || !attempt.equals(parent.attempt()))) {
        works.removeFirst();
      }
      tended = !works.isEmpty();
      return works.peekFirst();
    }

    private void lookLater(Duration delay) {
      var unused = SharedTimer.after(delay, this::look);
    }

    private void look() {
      if (next() != null) {
        if (parent.thread.getState() == Thread.State.RUNNABLE) {
          lookLater(LATER_LOOK);
        } else {
          spares.addWorker(this);
        }
      }
    }

    @Override
    public void runOn(Worker spare) {
      for (Work<?> work = next(); work != null; work = next()) {
        spare.run(work);
      }
    }
  }

  private void lookAtPoolLater(List<Attempt> blockedBefore) {
    var unused = SharedTimer.after(STALL, () -> lookAtPool(blockedBefore));
  }

  /**
   * The last resort: every worker has long been blocked on a future, maybe one of another's work.
   */
  private void lookAtPool(List<Attempt> blockedBefore) {
    List<Attempt> blocked =
        pool.workers().stream()
            .filter(Spares::isBlockedOnFuture)
            .map(Worker::attempt)
            .filter(Objects::nonNull)
            .toList();
    if (blocked.size() >= pool.size
        && blocked.equals(blockedBefore)
        && spares.workers().size() < pool.size) {
      spares.addWorker(new Rescue());
    }
    watchingPool.set(false);
    if (!pool.source.isEmpty() && !pool.isStopped() && watchingPool.compareAndSet(false, true)) {
      lookAtPoolLater(blocked);
    }
  }

  private final class Rescue implements Task {
    @Override
    public void runOn(Worker spare) {
      for (Task task : pool.source) {
        if (task instanceof Work<?>
            && !pool.isStopped()
            && pool.workers().stream().allMatch(Spares::isBlockedOnFuture)) {
          spare.run(task);
        }
      }
    }
  }

  private static boolean isBlockedOnFuture(Worker worker) {
    Object blocker = LockSupport.getBlocker(worker.thread);
    return worker.excused
        || (blocker != null && blocker.getClass().getEnclosingClass() == CompletableFuture.class);
  }
}
