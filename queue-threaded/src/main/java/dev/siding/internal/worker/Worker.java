package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.support.Exit;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.ThreadState;
import dev.siding.internal.threaded.FastPathAttempt;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** One thread of a pool, and what it is running. */
public final class Worker {
  private static final ThreadLocal<Worker> CURRENT = new ThreadLocal<>();

  interface Take<T> {
    @Nullable T take() throws InterruptedException;
  }

  final Pool<?> pool;
  public final Thread thread;

  /** Set once this thread is inside close() or System.exit, where closing must not wait for it. */
  public volatile boolean excused;

  /** The memory store's job that this worker holds. Guarded by that store's lock. */
  public @Nullable ClaimedJob claim;

  /** What the running attempt has submitted. Only this thread touches it. */
  Spares.@Nullable Brood brood;

  private final AtomicReference<@Nullable Task> task = new AtomicReference<>();
  private final AtomicReference<@Nullable Attempt> attempt = new AtomicReference<>();
  private final AtomicLong successes = new AtomicLong();
  private @Nullable ThreadState clean;
  private boolean idle;

  Worker(Pool<?> pool, @Nullable Task inherited) {
    this.pool = pool;
    this.thread = pool.threads.worker(() -> live(inherited));
  }

  /** The calling thread, if it is one of these threads. */
  static @Nullable Worker current(WorkerThreads threads) {
    Worker worker = CURRENT.get();
    return worker != null && worker.pool.threads == threads ? worker : null;
  }

  private void live(@Nullable Task inherited) {
    CURRENT.set(this);
    MDC.clear();
    clean = new ThreadState();
    if (inherited != null) {
      run(inherited);
    }
    pool.consume(this);
    pool.retire(this);
  }

  /** Blocks for work. Only in here may {@link #wakeIfIdle} interrupt, so it never hits a job. */
  <T> @Nullable T idle(BooleanSupplier open, Take<T> source) throws InterruptedException {
    setIdle(true);
    try {
      if (!open.getAsBoolean()) {
        throw new InterruptedException();
      }
      return source.take();
    } finally {
      setIdle(false);
    }
  }

  private synchronized void setIdle(boolean now) {
    idle = now;
    Thread.interrupted();
  }

  synchronized boolean isIdle() {
    return idle;
  }

  synchronized void wakeIfIdle() {
    if (idle) {
      thread.interrupt();
    }
  }

  public void run(Task next) {
    task.setRelease(next);
    next.runOn(this);
    task.setRelease(null);
  }

  public @Nullable Task task() {
    return task.get();
  }

  /** The attempt that is running now. */
  public @Nullable Attempt attempt() {
    Attempt last = attempt.get();
    return last instanceof FastPathAttempt run && run.hasSucceeded() ? null : last;
  }

  /**
   * A plain job that succeeds stays here until the next begins, so that it is never out of sight.
   */
  public @Nullable Attempt lastAttempt() {
    return attempt.get();
  }

  public void starting(Attempt next) {
    attempt.setRelease(next);
  }

  public void ended() {
    attempt.setRelease(null);
  }

  public void countSuccess() {
    successes.setRelease(successes.getPlain() + 1);
  }

  /** How many plain jobs have succeeded here without a row. */
  public long successes() {
    return successes.get();
  }

  /** Removes whatever a job, an interceptor or an error handler left on this thread. */
  public void resetThread() {
    Thread.interrupted();
    requireNonNull(clean).restore();
  }

  void survive(Throwable unexpected) {
    try {
      resetThread();
      Log.error("A worker met an error outside a job, and goes on.", unexpected);
    } catch (Throwable outOfMemory) {
      // There is no way left to say so.
    }
  }

  public boolean isExiting() {
    return Exit.isInside(thread);
  }
}
