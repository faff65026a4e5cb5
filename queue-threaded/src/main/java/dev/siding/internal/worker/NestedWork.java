package dev.siding.internal.worker;

import dev.siding.internal.submit.Submission;
import dev.siding.internal.support.SharedTimer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The work that one running job has submitted. If every worker waited for such work, none would be
 * left to run it. So while the job's thread is blocked, a spare thread runs the work in its place.
 * The job's own thread would not do: that would mix their interrupts and thread state, and could
 * not honour a timed get.
 */
final class NestedWork {
  private static final Duration FIRST_CHECK = Duration.ofMillis(1);
  private static final Duration LATER_CHECK = Duration.ofMillis(20);

  private record Work(Submission<?> future, Runnable run) {}

  private final Thread parent = Thread.currentThread();
  private final BooleanSupplier parentRunning;
  private final Executor spareThreads;
  private final Deque<Work> waiting = new ArrayDeque<>();
  private boolean watching;

  /** Made on the job's thread. */
  NestedWork(BooleanSupplier parentRunning, Executor spareThreads) {
    this.parentRunning = parentRunning;
    this.spareThreads = spareThreads;
  }

  boolean isParentRunning() {
    return parentRunning.getAsBoolean();
  }

  /** For work that is on its pool's queue as well. {@code run} does nothing once it has begun. */
  synchronized void add(Submission<?> future, Runnable run) {
    waiting.add(new Work(future, run));
    if (!watching) {
      watching = true;
      checkAfter(FIRST_CHECK);
    }
  }

  private synchronized @Nullable Work next() {
    while (!waiting.isEmpty() && (!waiting.getFirst().future.isWaiting() || !isParentRunning())) {
      waiting.removeFirst();
    }
    watching = !waiting.isEmpty();
    return waiting.peekFirst();
  }

  private void checkAfter(Duration delay) {
    var unused = SharedTimer.after(delay, this::check);
  }

  private void check() {
    if (next() == null) {
      return;
    }
    if (parent.getState() == Thread.State.RUNNABLE) {
      checkAfter(LATER_CHECK);
    } else {
      spareThreads.execute(this::runAll);
    }
  }

  private void runAll() {
    for (Work work = next(); work != null; work = next()) {
      work.run.run();
    }
  }
}
