package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.submit.Submission;
import dev.siding.internal.support.CurrentJob;
import dev.siding.internal.support.Exit;
import dev.siding.internal.support.ThreadState;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** One thread of a consumer, and what it is running. */
public final class Worker {
  private static final ThreadLocal<Worker> CURRENT = new ThreadLocal<>();

  public final WorkerGroup group;
  public final Thread thread;

  /** Set once this thread is inside close() or System.exit, where closing must not wait for it. */
  public volatile boolean replaced;

  /** The memory store's job that this worker has claimed. Guarded by that store's lock. */
  public @Nullable ClaimedJob claim;

  /** What its latest attempt has submitted. Only this thread touches it. */
  @Nullable NestedWork nested;

  private final Queue queue;
  private final AtomicReference<@Nullable Job> task = new AtomicReference<>();
  private final AtomicReference<@Nullable Attempt> attempt = new AtomicReference<>();
  private final AtomicLong successes = new AtomicLong();
  private @Nullable ThreadState clean;
  private boolean idle;
  private long takenInARow;

  public Worker(Queue queue, WorkerGroup group, WorkerThreads threads, Consumer<Worker> loop) {
    this.queue = queue;
    this.group = group;
    this.thread =
        threads.worker(
            () -> {
              CURRENT.set(this);
              CurrentJob.slot().workerOf = queue;
              MDC.clear();
              clean = new ThreadState();
              loop.accept(this);
            });
  }

  public void start() {
    group.workers.add(this);
    try {
      thread.start();
    } catch (RuntimeException | Error e) {
      group.workers.remove(this);
      throw e;
    }
  }

  /** The calling thread, which must be a worker. */
  public static Worker current() {
    return requireNonNull(CURRENT.get());
  }

  /** The calling thread, if it is one of this queue's workers. */
  static @Nullable Worker currentOf(Queue queue) {
    Worker worker = CURRENT.get();
    return worker != null && worker.queue.equals(queue) ? worker : null;
  }

  public @Nullable Job poll() {
    Job job = group.jobs.poll();
    takenInARow += job == null ? 0 : 1;
    return job;
  }

  /** Blocks for a job. Only in here may {@link #wakeIfIdle} interrupt, so it never hits a job. */
  public Job take() throws InterruptedException {
    boolean hadBacklog = takenInARow > 1;
    takenInARow = 1;
    setIdle(true);
    try {
      if (!group.isOpen()) {
        throw new InterruptedException();
      }
      return group.take(hadBacklog);
    } finally {
      setIdle(false);
    }
  }

  private synchronized void setIdle(boolean now) {
    idle = now;
    Thread.interrupted();
  }

  public synchronized boolean isIdle() {
    return idle;
  }

  synchronized void wakeIfIdle() {
    if (idle) {
      thread.interrupt();
    }
  }

  /** Runs something that was taken from the group's queue. */
  public void run(Job next) throws Exception {
    task.setRelease(next);
    next.run();
    task.setRelease(null);
  }

  public @Nullable Job task() {
    return task.get();
  }

  /** Its task, if that has more jobs for whichever worker comes. */
  public @Nullable Job sharedTask() {
    return task() instanceof Task own && own.isShared() ? own : null;
  }

  /** Runs an attempt that has no claim, and returns what it threw. */
  public @Nullable Throwable call(Attempt next) {
    starting(next);
    Throwable error = next.call();
    ended();
    // A handler or a future's callbacks run next, and the job's interrupt is not theirs.
    Thread.interrupted();
    return error;
  }

  public void starting(Attempt next) {
    attempt.setRelease(next);
  }

  public void ended() {
    attempt.setRelease(null);
  }

  /** The attempt that is running now. */
  public @Nullable Attempt attempt() {
    Attempt last = attempt.get();
    return last != null && last.isOver() ? null : last;
  }

  /** A plain job that succeeds stays here until the next begins, so that it can always be found. */
  public @Nullable Attempt latestAttempt() {
    return attempt.get();
  }

  /** Reports its attempt as failed while that still runs, if it has one that passes the test. */
  public void abandon(Predicate<Attempt> test, String why) {
    Attempt running = attempt();
    if (running != null && test.test(running)) {
      QueueException error = new QueueException(why);
      error.setStackTrace(thread.getStackTrace());
      if (running.job() instanceof Submission<?> submission) {
        submission.completeExceptionally(error);
      } else {
        running.abandon(error);
      }
    }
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

  public boolean isExiting() {
    return Exit.isInside(thread);
  }

  /** Whether it will run no more jobs before the queue has closed. */
  public boolean hasEnded() {
    return replaced || !thread.isAlive();
  }
}
