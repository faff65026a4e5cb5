package dev.siding.internal.bootstrap;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.support.Exit;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Waits;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A last step that the first caller runs and the others wait for. */
public final class Once {
  private final AtomicReference<@Nullable Thread> runner = new AtomicReference<>();
  private final CountDownLatch done = new CountDownLatch(1);

  /** Does not wait if the step has itself called this, or System.exit. */
  public void run(Runnable step) {
    if (runner.compareAndSet(null, Thread.currentThread())) {
      try {
        step.run();
      } finally {
        done.countDown();
      }
    } else if (!isRunningHere()) {
      Thread first = requireNonNull(runner.get());
      while (!Uninterruptibles.awaitUninterruptibly(done, Duration.ofMillis(50))) {
        if (Exit.isInside(first)) {
          Log.urgent(
              "System.exit was called while the queue was closing. Any jobs left were not run.");
          return;
        }
      }
    }
  }

  boolean hasBegun() {
    return runner.get() != null;
  }

  public boolean isRunningHere() {
    return runner.get() == Thread.currentThread();
  }

  public boolean isDone() {
    return done.getCount() == 0;
  }

  /** Blocks until the step has been run. */
  public void await() {
    try {
      done.await();
    } catch (InterruptedException e) {
      throw Waits.interrupted("the queue to close", e);
    }
  }
}
