package dev.siding.internal.stored;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.PushException;
import dev.siding.QueueException;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.lifecycle.KeyWaits;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.internal.worker.ExponentialBackoff;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes pushes to a shared store. One pusher at a time writes, on its own thread, its push and all
 * that arrived during the commit before. A lone pusher therefore waits for nobody.
 *
 * <p>A push whose key a caller's transaction holds leaves its group and waits on its own thread.
 * Other pushes of the same keys wait for that one, so they reach neither a group nor a connection.
 */
final class GroupCommitter {
  /** A longer list gets its own commit, so that it holds up no single push. */
  private static final int LONGEST_SHARED = 100;

  private static final int LARGEST_GROUP = 500;

  private static final class Push {
    final List<NewJob> newJobs;
    final Set<String> keys;
    final Thread pusher = Thread.currentThread();
    final long began = SystemClock.nanos();
    @Nullable Throwable failure;
    boolean unknown;
    boolean alone;
    volatile boolean done;

    Push(List<NewJob> newJobs) {
      this.newJobs = newJobs;
      keys = NewJob.keysOf(newJobs);
    }
  }

  private final PushWriter writer;
  private final KeyWaits keyWaits;
  private final Duration timeout;

  /** Even with no timeout, a push waits out an ordinary commit. */
  private final Duration longestWait;

  private final ConcurrentLinkedQueue<Push> pending = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean writing = new AtomicBoolean();

  /** For the keys of each push that is being written alone, a latch that opens when it ends. */
  private final Map<Set<String>, CountDownLatch> alone = new ConcurrentHashMap<>();

  private volatile long lastCommit = SystemClock.nanos();

  GroupCommitter(PushWriter writer, KeyWaits keyWaits, Duration timeout) {
    this.writer = writer;
    this.keyWaits = keyWaits;
    this.timeout = timeout;
    longestWait = Comparators.max(timeout, Duration.ofSeconds(1));
  }

  /**
   * Returns once the jobs are committed. An interrupt is kept for later: it would fail others'
   * pushes.
   */
  void push(List<NewJob> newJobs) {
    Push push = new Push(newJobs);
    boolean interrupted = Thread.interrupted();
    try {
      while (awaitSameKeys(push)) {
        push.done = false;
        push.alone = newJobs.size() > LONGEST_SHARED;
        if (!push.alone) {
          interrupted |= share(push);
        }
        if (!push.alone) {
          break;
        }
        CountDownLatch ended = new CountDownLatch(1);
        if (push.keys.isEmpty() || alone.putIfAbsent(push.keys, ended) == null) {
          try {
            interrupted |= write(List.of(push), false);
            break;
          } finally {
            alone.remove(push.keys, ended);
            ended.countDown();
          }
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    if (push.failure != null) {
      throw refusal(push, push.failure);
    }
  }

  /** False if the push has failed, by running out of time. */
  private boolean awaitSameKeys(Push push) {
    CountDownLatch other = push.keys.isEmpty() ? null : alone.get(push.keys);
    if (other == null
        || (Uninterruptibles.awaitUninterruptibly(other, timeLeft(push))
            && !timeLeft(push).isNegative())) {
      return true;
    }
    push.failure = StoreException.keyLocked();
    return false;
  }

  private Duration timeLeft(Push push) {
    return longestWait.minusNanos(SystemClock.nanos() - push.began);
  }

  private boolean share(Push push) {
    boolean interrupted = false;
    pending.add(push);
    while (!push.done) {
      if (writing.compareAndSet(false, true)) {
        try {
          interrupted |= write(takeGroup(), true);
        } finally {
          writing.set(false);
          wakeNext();
        }
      } else if (isOutOfTime(push) && pending.remove(push)) {
        push.failure = new QueueException("The store made no progress.");
        wakeNext();
        break;
      } else {
        LockSupport.parkNanos(this, Duration.ofMillis(100).toNanos());
        interrupted |= Thread.interrupted();
      }
    }
    return interrupted;
  }

  private void wakeNext() {
    Push next = pending.peek();
    if (next != null) {
      LockSupport.unpark(next.pusher);
    }
  }

  private List<Push> takeGroup() {
    List<Push> group = new ArrayList<>();
    for (Push next = pending.poll();
        next != null;
        next = group.size() < LARGEST_GROUP ? pending.poll() : null) {
      group.add(next);
    }
    return group;
  }

  private boolean isOutOfTime(Push push) {
    long now = SystemClock.nanos();
    return Math.min(now - push.began, now - lastCommit) > longestWait.toNanos();
  }

  /** Ends every push of the group, one way or the other. Returns whether it was interrupted. */
  private boolean write(List<Push> group, boolean shared) {
    List<NewJob> newJobs = new ArrayList<>();
    boolean unknown = false;
    boolean interrupted = false;
    Throwable failure = null;
    try {
      group.forEach(push -> newJobs.addAll(push.newJobs));
      for (ExponentialBackoff pause = new ExponentialBackoff(Duration.ofMillis(250));
          !newJobs.isEmpty();
          pause.sleep()) {
        try {
          interrupted |= Thread.interrupted();
          if (shared) {
            writer.write(newJobs);
          } else {
            pushAlone(group.get(0));
          }
          break;
        } catch (StoreException e) {
          if (unknown && e.kind == StoreException.Kind.DUPLICATE) {
            // The write whose answer was lost went through.
            writer.committed(newJobs);
            break;
          }
          if ((e.kind == StoreException.Kind.BUSY || e.kind == StoreException.Kind.KEY_LOCKED)
              && !unknown
              && shared) {
            return split(group, e.kind == StoreException.Kind.KEY_LOCKED) || interrupted;
          }
          if (e.kind == StoreException.Kind.UNKNOWN && !unknown) {
            unknown = true;
            newJobs.forEach(NewJob::keepDecision);
          }
          boolean retryable =
              e.kind != StoreException.Kind.PERMANENT && e.kind != StoreException.Kind.DUPLICATE;
          if (!retryable
              || SystemClock.nanos() - group.get(group.size() - 1).began > timeout.toNanos()) {
            throw e;
          }
        }
      }
      lastCommit = newJobs.isEmpty() ? lastCommit : SystemClock.nanos();
    } catch (Throwable e) {
      failure = e;
    }
    boolean onePushesFault =
        failure != null
            && !unknown
            && !(failure instanceof StoreException e && e.kind == StoreException.Kind.TRANSIENT);
    for (Push push : group) {
      if (onePushesFault && group.size() > 1) {
        interrupted |= write(List.of(push), shared);
      } else {
        push.failure = failure;
        push.unknown = unknown || failure instanceof Error;
        end(push);
      }
    }
    return interrupted;
  }

  /**
   * One of the group waits for another transaction. Each that may be the one goes on alone, on its
   * own thread. Returns whether it was interrupted.
   */
  private boolean split(List<Push> group, boolean overKey) {
    boolean spareKeyless = overKey && group.stream().anyMatch(push -> !push.keys.isEmpty());
    List<Push> rest = new ArrayList<>();
    for (Push push : group) {
      if (spareKeyless && push.keys.isEmpty()) {
        rest.add(push);
      } else {
        push.alone = true;
        end(push);
      }
    }
    return write(rest, true);
  }

  private void pushAlone(Push push) {
    keyWaits.retrying(
        timeLeft(push),
        !push.keys.isEmpty() && push.newJobs.size() <= LONGEST_SHARED,
        () -> {
          writer.write(push.newJobs);
          return push;
        });
  }

  private static void end(Push push) {
    push.done = true;
    if (push.pusher != Thread.currentThread()) {
      LockSupport.unpark(push.pusher);
    }
  }

  private static PushException refusal(Push push, Throwable cause) {
    String why = cause instanceof QueueException ? cause.getMessage() : Text.describe(cause);
    if (!push.unknown) {
      return new PushException("The push stored nothing. " + why, 0, cause);
    }
    String id = Long.toString(push.newJobs.get(0).id());
    return PushException.unknown(
        "The outcome of the push is unknown: the store did not answer. Once it does, find(\""
            + id
            + "\") tells whether the push was stored, and throws until that is known. "
            + why,
        id,
        cause);
  }
}
