package dev.siding.internal.threaded;

import dev.siding.PushException;
import dev.siding.internal.Intake;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Text;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * The queue's door. It counts jobs in and out, which bounds how many wait, and lets closing know
 * for certain that no push is still on its way.
 *
 * <p>Pushers and workers write to different counters, and a pusher reads the workers' only when the
 * room seems full.
 */
final class Room {
  /**
   * How far running jobs may overfill the room. If they waited, nobody might be left to empty it.
   */
  private static final long OVERFLOW = 1_000_000;

  /** How long a push may take from being counted in to reaching its lane. */
  static final Duration LOST_PUSH = Duration.ofSeconds(2);

  private static final long CLOSING = 1L << 62;
  private static final long CLOSED = 1L << 61;
  private static final long COUNT = CLOSED - 1;

  final int capacity;
  private final Duration timeout;
  private final Threads threads;

  /** How many have entered, and the two flags. */
  private final AtomicLong entered = new AtomicLong();

  private final LongAdder left = new LongAdder();
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private volatile long limit;
  private volatile boolean awaited;
  private long lastSeen;
  private long stillSince;

  Room(Settings settings, Threads threads) {
    this.capacity = settings.find(Setting.CAPACITY).orElse(Setting.DEFAULT_CAPACITY);
    this.timeout = settings.find(Setting.PUSH_TIMEOUT).orElse(Duration.ofSeconds(5));
    this.threads = threads;
    this.limit = capacity;
  }

  /** Lets jobs in, waiting for room if need be. Returns the first one's number, counting from 1. */
  long enter(int jobs) {
    for (long now = entered.get(); now + jobs <= limit; now = entered.get()) {
      if (entered.compareAndSet(now, now + jobs)) {
        return now + 1;
      }
    }
    boolean insider = Worker.current(threads) != null;
    long first = tryEnter(jobs, insider);
    return first > 0 ? first : awaitRoom(jobs, insider);
  }

  private long tryEnter(int jobs, boolean insider) {
    while (true) {
      long now = entered.get();
      if ((now & CLOSED) != 0 || ((now & CLOSING) != 0 && !insider)) {
        throw Intake.closed();
      }
      long fresh = left.sum() + capacity;
      limit = fresh;
      if ((now & COUNT) + jobs > fresh + (insider ? OVERFLOW : 0)) {
        return 0;
      }
      if (entered.compareAndSet(now, now + jobs)) {
        return (now & COUNT) + 1;
      }
    }
  }

  private long awaitRoom(int jobs, boolean insider) {
    long nanos = timeout.toNanos();
    lock.lock();
    try {
      while (true) {
        awaited = true;
        long first = tryEnter(jobs, insider);
        if (first > 0) {
          return first;
        }
        if (nanos <= 0) {
          throw new PushException(
              "The queue is full: siding.capacity is %d, and no room came within %s (siding.push-timeout). Raise one of them, or siding.workers."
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
  void reenter(long jobs) {
    entered.addAndGet(jobs);
  }

  void leave(long jobs) {
    left.add(jobs);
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
  void close() {
    raise(CLOSED);
  }

  private void raise(long flag) {
    entered.updateAndGet(now -> now | flag);
    wakePushers();
  }

  boolean isClosed() {
    return (entered.get() & CLOSED) != 0;
  }

  boolean isEmpty() {
    return left.sum() == (entered.get() & COUNT);
  }

  /**
   * Closes if only those staying are left, the workers are idle, and nothing came in between the
   * two looks.
   */
  synchronized boolean closeIfQuiet(long staying, BooleanSupplier workersIdle) {
    long before = entered.get();
    long gone = left.sum();
    boolean idle = workersIdle.getAsBoolean();
    if (!idle || before + gone != lastSeen) {
      lastSeen = before + gone;
      stillSince = System.nanoTime();
    }
    // A push that died of a stack overflow, or lack of memory, was counted in and never arrives.
    boolean empty =
        gone + staying == (before & COUNT) || System.nanoTime() - stillSince > LOST_PUSH.toNanos();
    return idle && empty && entered.compareAndSet(before, before | CLOSED);
  }
}
