package dev.siding.internal.submit;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.QueueException;
import dev.siding.internal.support.StandIn;
import dev.siding.internal.support.Text;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Submitted work and its future. It may be offered to several threads, and one of them runs it. */
public class Submission<T> extends WatchedFuture<T> implements StandIn {
  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<Submission, Object> RUNNER =
      AtomicReferenceFieldUpdater.newUpdater(Submission.class, Object.class, "runner");

  private enum Over {
    ENDED,
    STOPPED,
    DROPPED
  }

  private final Callable<T> work;
  private final @Nullable Map<String, String> mdc = MDC.getCopyOfContextMap();
  private @Nullable T value;
  private boolean returned;
  private @Nullable Throwable thrown;

  /** Null, then the thread that runs the work, then how it came to be over. */
  private volatile @Nullable Object runner;

  public Submission(Callable<T> work) {
    this.work = requireNonNull(work, "work");
  }

  /** Called on a thread that is about to wait for this work, which has not begun. */
  protected void awaitedEarly() {}

  /** Called once, when the work begins or can no longer begin. */
  protected void stoppedWaiting() {}

  public final boolean isWaiting() {
    return runner == null;
  }

  @CanIgnoreReturnValue
  private boolean leaveWaiting(Object next) {
    boolean left = RUNNER.compareAndSet(this, null, next);
    if (left) {
      stoppedWaiting();
    }
    return left;
  }

  @Override
  final void awaited() {
    if (isWaiting()) {
      awaitedEarly();
    }
  }

  /**
   * Runs the work here and completes the future, unless it has begun elsewhere or been cancelled.
   * The caller puts the thread's state back.
   *
   * @param attempt calls {@link #run}, and returns what that threw
   */
  public final void runOnce(Supplier<@Nullable Throwable> attempt) {
    boolean wanted = !isDone();
    if (leaveWaiting(wanted ? Thread.currentThread() : Over.STOPPED) && wanted) {
      // The whole MDC, since it is neither stored nor shown.
      if (mdc != null) {
        MDC.setContextMap(mdc);
      }
      end(attempt.get());
    }
  }

  @Override
  public final void run() throws Exception {
    try {
      value = work.call();
      returned = true;
    } catch (Throwable error) {
      thrown = error;
      throw error;
    }
  }

  private void end(@Nullable Throwable error) {
    if (!RUNNER.compareAndSet(this, Thread.currentThread(), Over.ENDED)) {
      // Once the lock is free the interrupt has landed, so it can be kept from the next job.
      synchronized (this) {
        Thread.interrupted();
      }
    } else if (error != null) {
      super.completeExceptionally(error);
    } else if (returned) {
      super.complete(value);
    } else {
      // An interceptor swallowed the error or skipped the work. Either way there is no result.
      super.completeExceptionally(
          thrown != null
              ? thrown
              : new QueueException(
                  "A run interceptor returned without running the submitted work."));
    }
  }

  /** Fails the future if the work has not begun. */
  public final void failUnstarted(QueueException reason) {
    if (leaveWaiting(Over.DROPPED)) {
      super.completeExceptionally(reason);
    }
  }

  final boolean dropped() {
    return runner == Over.DROPPED;
  }

  @Override
  public final boolean cancel(boolean mayInterrupt) {
    if (mayInterrupt) {
      stop();
    } else {
      leaveWaiting(Over.STOPPED);
    }
    return super.cancel(mayInterrupt);
  }

  /** Also stops the work, which is how {@link #orTimeout} does. */
  @Override
  @CanIgnoreReturnValue
  public final boolean completeExceptionally(Throwable error) {
    requireNonNull(error);
    stop();
    return super.completeExceptionally(error);
  }

  private synchronized void stop() {
    if (!leaveWaiting(Over.STOPPED)
        && runner instanceof Thread thread
        && RUNNER.compareAndSet(this, thread, Over.STOPPED)) {
      thread.interrupt();
    }
  }

  @Override
  public final String toString() {
    return "submitted " + Text.describe(work);
  }

  @Override
  public final String type() {
    return "submitted";
  }
}
