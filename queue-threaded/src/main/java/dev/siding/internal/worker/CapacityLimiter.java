package dev.siding.internal.worker;

import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Closing;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Counts jobs in and out, which bounds how many wait, and lets closing know for certain that no
 * push is still on its way.
 *
 * <p>Pushers and workers write to different counters, and a pusher reads the workers' only when the
 * queue seems full.
 */
public final class CapacityLimiter {
  /**
   * How far running jobs may overfill the queue. If they waited, nobody might be left to empty it.
   */
  private static final long OVERFLOW = 1_000_000;

  /** How long a push may take from being counted in to reaching the workers' queue. */
  static final Duration LOST_PUSH = Duration.ofSeconds(2);

  private static final long CLOSING = 1L << 62;
  private static final long CLOSED = 1L << 61;
  private static final long COUNT = CLOSED - 1;

  // The counts stand amid padding, or each write would evict what the other side reads.

  /** How many have entered, and the two flags. */
  private static final int ACQUIRED = 16;

  private static final int RELEASED = 32;

  public final int capacity;
  private final Duration timeout;
  private final Predicate<Queue> isThisQueue;

  private final AtomicLongArray counts = new AtomicLongArray(48);
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private volatile long limit;
  private volatile boolean awaited;
  private long lastSeen;
  private long stillSince;

  CapacityLimiter(Settings settings, Queue queue) {
    this.capacity = settings.find(Setting.CAPACITY).orElse(Setting.DEFAULT_CAPACITY);
    this.timeout = Setting.pushTimeout(settings);
    this.isThisQueue = queue::equals;
    this.limit = capacity;
  }

  /**
   * Lets jobs in, waiting for capacity if need be. Returns the first one's number, counting from 1,
   * which the threaded backend uses as its id.
   */
  public long acquire(int jobs) {
    for (long now = counts.get(ACQUIRED); now + jobs <= limit; now = counts.get(ACQUIRED)) {
      if (counts.compareAndSet(ACQUIRED, now, now + jobs)) {
        return now + 1;
      }
    }
    boolean ownThread = Closing.worksFor(isThisQueue);
    long first = tryAcquire(jobs, ownThread);
    return first > 0 ? first : awaitCapacity(jobs, ownThread);
  }

  private long tryAcquire(int jobs, boolean ownThread) {
    while (true) {
      long now = counts.get(ACQUIRED);
      Closing.checkPush((now & CLOSING) != 0, (now & CLOSED) != 0, isThisQueue);
      long fresh = counts.get(RELEASED) + capacity;
      limit = fresh;
      if ((now & COUNT) + jobs > fresh + (ownThread ? OVERFLOW : 0)) {
        return 0;
      }
      if (counts.compareAndSet(ACQUIRED, now, now + jobs)) {
        return (now & COUNT) + 1;
      }
    }
  }

  private long awaitCapacity(int jobs, boolean ownThread) {
    long nanos = timeout.toNanos();
    lock.lock();
    try {
      while (true) {
        awaited = true;
        long first = tryAcquire(jobs, ownThread);
        if (first > 0) {
          return first;
        }
        if (nanos <= 0) {
          throw new PushException(
              "The queue is full: siding.capacity is %d, and no room came within %s (siding.push-timeout). Scheduled and paused jobs count too. Raise one of the two, or siding.workers."
                  .formatted(capacity, Text.duration(timeout)));
        }
        nanos = changed.awaitNanos(nanos);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new PushException("Interrupted while waiting for room in the queue.", 0, e);
    } finally {
      lock.unlock();
    }
  }

  /** Counts jobs that are the queue's already, and so cannot be refused. */
  public void forceAcquire(long jobs) {
    counts.addAndGet(ACQUIRED, jobs);
  }

  public void release(long jobs) {
    counts.addAndGet(RELEASED, jobs);
    if (awaited) {
      wakePushers();
    }
  }

  private void wakePushers() {
    lock.lock();
    try {
      awaited = false;
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** From now on only running jobs may push. */
  void beginClosing() {
    raise(CLOSING);
  }

  /** From now on nobody may. */
  public void close() {
    raise(CLOSED);
  }

  private void raise(long flag) {
    counts.updateAndGet(ACQUIRED, now -> now | flag);
    wakePushers();
  }

  public boolean isClosed() {
    return (counts.get(ACQUIRED) & CLOSED) != 0;
  }

  public boolean isEmpty() {
    return counts.get(RELEASED) == (counts.get(ACQUIRED) & COUNT);
  }

  /**
   * Closes if only those staying are left, the workers are idle, and nothing came in between the
   * two looks.
   */
  public synchronized boolean closeIfIdle(long staying, BooleanSupplier workersIdle) {
    long before = counts.get(ACQUIRED);
    long gone = counts.get(RELEASED);
    boolean idle = workersIdle.getAsBoolean();
    if (!idle || before + gone != lastSeen) {
      lastSeen = before + gone;
      stillSince = SystemClock.nanos();
    }
    // A push that died of a stack overflow, or lack of memory, was counted in and never arrives.
    boolean empty =
        gone + staying == (before & COUNT)
            || SystemClock.nanos() - stillSince > LOST_PUSH.toNanos();
    return idle && empty && counts.compareAndSet(ACQUIRED, before, before | CLOSED);
  }
}
