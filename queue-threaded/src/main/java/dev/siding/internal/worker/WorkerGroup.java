package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;

/** Some of a consumer's workers, and the queue that they block on. */
public final class WorkerGroup {
  private static final long NAP_NANOS = 50_000;

  public final BlockingQueue<Job> jobs;

  /** How many workers it starts with. */
  public final int size;

  public final List<Worker> workers = new CopyOnWriteArrayList<>();

  /** Gives what a worker runs for each job that it takes. */
  public final UnaryOperator<Job> asTask;

  public final AtomicBoolean started = new AtomicBoolean();

  /** Whether the queue has thrown, and given no job since. */
  public final AtomicBoolean failing = new AtomicBoolean();

  private final ReentrantLock taking = new ReentrantLock();
  private volatile long lastBacklog = SystemClock.nanos();
  private volatile boolean open = true;
  private volatile boolean stopped;

  public WorkerGroup(BlockingQueue<Job> jobs, int size, UnaryOperator<Job> asTask) {
    this.jobs = jobs;
    this.size = size;
    this.asTask = asTask;
  }

  /**
   * One idle worker at a time blocks on the queue. If jobs have been arriving faster than they ran,
   * it naps first: waking a thread for each would cost the pusher ten times the push.
   */
  Job take(boolean hadBacklog) throws InterruptedException {
    lastBacklog = hadBacklog ? SystemClock.nanos() : lastBacklog;
    taking.lockInterruptibly();
    try {
      if (SystemClock.nanos() - lastBacklog < NAP_NANOS * 4) {
        LockSupport.parkNanos(NAP_NANOS);
      }
      return requireNonNull(jobs.take(), "take() returned null");
    } finally {
      taking.unlock();
    }
  }

  public void logFailureOnce(Throwable error) {
    if (!failing.getAndSet(true)) {
      Log.error(
          "The job source "
              + jobs.getClass().getName()
              + " failed. It is asked again until it gives a job.",
          error);
    }
  }

  /** Whether its workers wait for more jobs. */
  public boolean isOpen() {
    return open;
  }

  public boolean isStopped() {
    return stopped;
  }

  public void stopWhenEmpty() {
    open = false;
    workers.forEach(Worker::wakeIfIdle);
  }

  /** Each worker ends after its present job. */
  public void stop() {
    stopped = true;
    stopWhenEmpty();
  }
}
