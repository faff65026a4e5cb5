package dev.siding.internal.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Submission;
import dev.siding.internal.support.SystemClock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Waits for a closing queue's workers, but never for one that is in close() or System.exit. */
public final class Drain {
  private static final Duration REMINDER = Duration.ofSeconds(5);
  private static final Duration AFTER_INTERRUPT = Duration.ofSeconds(1);
  private static final long LONGEST_LOOK_MILLIS = 32;

  private final List<? extends Pool<?>> pools;

  /** The list may grow while the queue closes. */
  Drain(List<? extends Pool<?>> pools) {
    this.pools = pools;
  }

  /** False if the timeout passed or this thread was interrupted first. Keeps the interrupt. */
  boolean await(BooleanSupplier done, @Nullable Duration timeout) {
    long start = SystemClock.nanos();
    long reminders = 0;
    long lookMillis = 1;
    workers().filter(worker -> worker.thread == Thread.currentThread()).forEach(this::excuse);
    while (!done.getAsBoolean()) {
      Duration waited = Duration.ofNanos(SystemClock.nanos() - start);
      if (timeout != null && waited.compareTo(timeout) >= 0) {
        return false;
      }
      if (waited.dividedBy(REMINDER) > reminders) {
        reminders++;
        remind();
      }
      if (lookMillis == LONGEST_LOOK_MILLIS) {
        busy().filter(Worker::isExiting).forEach(this::excuseExiting);
      }
      try {
        Thread.sleep(lookMillis);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return false;
      }
      lookMillis = Math.min(lookMillis * 2, LONGEST_LOOK_MILLIS);
    }
    return true;
  }

  public boolean allIdle() {
    return busy().findAny().isEmpty();
  }

  /** Interrupts the running jobs, gives them a moment, and reports those that go on regardless. */
  public void interruptRunning(Predicate<Attempt> lostWithProcess) {
    busy().filter(Worker::isExiting).forEach(this::excuseExiting);
    busy().forEach(worker -> worker.thread.interrupt());
    long deadline = SystemClock.nanos() + AFTER_INTERRUPT.toNanos();
    for (Worker worker : busy().toList()) {
      Uninterruptibles.joinUninterruptibly(
          worker.thread, deadline - SystemClock.nanos(), TimeUnit.NANOSECONDS);
      Attempt attempt = worker.attempt();
      if (attempt != null && lostWithProcess.test(attempt)) {
        forsake(
            worker,
            "The job ignored its interrupt, and was still running here when the queue closed.");
      }
    }
  }

  private static void forsake(Worker worker, String why) {
    Attempt attempt = worker.attempt();
    if (attempt != null) {
      QueueException error = new QueueException(why);
      error.setStackTrace(worker.thread.getStackTrace());
      if (attempt.job() instanceof Submission<?> submission) {
        submission.completeExceptionally(error);
      } else {
        attempt.abandon(error);
      }
    }
  }

  private void excuseExiting(Worker worker) {
    excuse(worker);
    // Whoever waits for this work's future would wait for ever.
    if (worker.task() instanceof Submission<?>) {
      forsake(worker, "The submitted work called System.exit.");
    }
  }

  private synchronized void excuse(Worker worker) {
    if (!worker.excused) {
      worker.pool.replace(worker);
      worker.excused = true;
    }
  }

  private void remind() {
    List<String> running =
        busy()
            .map(Worker::attempt)
            .filter(Objects::nonNull)
            .limit(20)
            .map(String::valueOf)
            .toList();
    if (!running.isEmpty()) {
      Log.urgent("The queue is closing, and still waits for " + String.join("; ", running) + ".");
    }
  }

  private Stream<Worker> busy() {
    return workers()
        .filter(worker -> !worker.excused && !worker.isIdle() && worker.thread.isAlive());
  }

  private Stream<Worker> workers() {
    return pools.stream().flatMap(pool -> pool.workers().stream());
  }
}
