package dev.siding.internal;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.QueueException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Submitted work and its future. Whoever wins {@link #begin} runs it as a job and then calls {@link
 * #end}, so it may be offered to more than one thread.
 */
public class Submission<T> extends WatchedFuture<T> implements Job {
  @SuppressWarnings("rawtypes")
  private static final AtomicReferenceFieldUpdater<Submission, Object> RUNNER =
      AtomicReferenceFieldUpdater.newUpdater(Submission.class, Object.class, "runner");

  private enum Over {
    ENDED,
    STOPPED,
    DROPPED
  }

  private final Callable<T> work;
  private @Nullable T value;

  /** Null, then the thread that runs the work, then how it came to be over. */
  private volatile @Nullable Object runner;

  public Submission(Callable<T> work) {
    this.work = requireNonNull(work, "work");
  }

  /** Called on a thread that is about to wait for this work, which has not begun. */
  protected void awaitedEarly() {}

  @Override
  final void awaited() {
    if (runner == null) {
      awaitedEarly();
    }
  }

  public final boolean begin() {
    return !isDone() && RUNNER.compareAndSet(this, null, Thread.currentThread());
  }

  @Override
  public final void run() throws Exception {
    value = work.call();
  }

  public final void end(@Nullable Throwable error) {
    if (!RUNNER.compareAndSet(this, Thread.currentThread(), Over.ENDED)) {
      // Once the lock is free the interrupt has landed, so it can be kept from the next job.
      synchronized (this) {
        Thread.interrupted();
      }
    } else if (error == null) {
      super.complete(value);
    } else {
      super.completeExceptionally(error);
    }
  }

  /** Fails the future if the work has not begun. */
  public final void failUnstarted(QueueException reason) {
    if (RUNNER.compareAndSet(this, null, Over.DROPPED)) {
      super.completeExceptionally(reason);
    }
  }

  final boolean dropped() {
    return runner == Over.DROPPED;
  }

  @Override
  public final boolean cancel(boolean ignored) {
    stop();
    return super.cancel(true);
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
    if (!RUNNER.compareAndSet(this, null, Over.STOPPED)
        && runner instanceof Thread thread
        && RUNNER.compareAndSet(this, thread, Over.STOPPED)) {
      thread.interrupt();
    }
  }

  @Override
  public final String toString() {
    return "submitted " + work;
  }
}
