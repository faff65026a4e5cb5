package dev.siding.internal.threaded;

import dev.siding.PushException;
import dev.siding.QueueException;
import dev.siding.internal.Text;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Writes pushes to a shared store. One pusher at a time writes, on its own thread, its push and all
 * that arrived during the commit before. A lone pusher therefore waits for nobody.
 */
final class Committer {
  /** A longer list gets its own commit, so that it holds up no single push. */
  private static final int LONGEST_SHARED = 100;

  private static final int LARGEST_GROUP = 500;

  private static final class Push {
    final List<Draft> drafts;
    final Thread pusher = Thread.currentThread();
    final long began = System.nanoTime();
    @Nullable Throwable failure;
    boolean unknown;
    boolean alone;
    volatile boolean done;

    Push(List<Draft> drafts) {
      this.drafts = drafts;
    }
  }

  private final Engine engine;
  private final Duration timeout;
  private final ConcurrentLinkedQueue<Push> pending = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean writing = new AtomicBoolean();
  private volatile long lastCommit = System.nanoTime();

  Committer(Engine engine, Duration timeout) {
    this.engine = engine;
    this.timeout = timeout;
  }

  /**
   * Returns once the jobs are committed. An interrupt is kept for later: it would fail others'
   * pushes.
   */
  void push(List<Draft> drafts) {
    Push push = new Push(drafts);
    boolean interrupted = Thread.interrupted();
    try {
      push.alone = drafts.size() > LONGEST_SHARED;
      if (!push.alone) {
        interrupted |= share(push);
      }
      if (push.alone) {
        interrupted |= write(List.of(push), false);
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
    long now = System.nanoTime();
    // Even with no timeout, a push waits out an ordinary commit.
    return Math.min(now - push.began, now - lastCommit)
        > Math.max(timeout.toNanos(), Duration.ofSeconds(1).toNanos());
  }

  /** Ends every push of the group, one way or the other. Returns whether it was interrupted. */
  private boolean write(List<Push> group, boolean shared) {
    List<Draft> drafts = new ArrayList<>();
    boolean unknown = false;
    boolean interrupted = false;
    Throwable failure = null;
    try {
      group.forEach(push -> drafts.addAll(push.drafts));
      for (GrowingPause pause = new GrowingPause(Duration.ofMillis(250));
          !drafts.isEmpty();
          pause.sleep()) {
        try {
          interrupted |= Thread.interrupted();
          engine.push(drafts);
          break;
        } catch (StoreException e) {
          if (unknown && e.kind == StoreException.Kind.DUPLICATE) {
            // The write whose answer was lost went through.
            drafts.forEach(Draft::markCommitted);
            break;
          }
          if (e.kind == StoreException.Kind.BUSY && !unknown && shared) {
            // One of them waits for a caller's transaction. Each goes on alone, on its own thread.
            group.forEach(
                push -> {
                  push.alone = true;
                  end(push);
                });
            return interrupted;
          }
          if (e.kind == StoreException.Kind.UNKNOWN && !unknown) {
            unknown = true;
            drafts.forEach(Draft::keepDecision);
          }
          boolean passing =
              e.kind != StoreException.Kind.LASTING && e.kind != StoreException.Kind.DUPLICATE;
          if (!passing
              || System.nanoTime() - group.get(group.size() - 1).began > timeout.toNanos()) {
            throw e;
          }
        }
      }
      lastCommit = drafts.isEmpty() ? lastCommit : System.nanoTime();
    } catch (Throwable e) {
      failure = e;
    }
    boolean someonesFault =
        failure != null
            && !unknown
            && !(failure instanceof StoreException e && e.kind == StoreException.Kind.PASSING);
    for (Push push : group) {
      if (someonesFault && group.size() > 1) {
        interrupted |= write(List.of(push), shared);
      } else {
        push.failure = failure;
        push.unknown = unknown || failure instanceof Error;
        end(push);
      }
    }
    return interrupted;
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
    String id = Long.toString(push.drafts.get(0).id());
    return PushException.unknown(
        "The outcome of the push is unknown: the store did not answer. Once it does, find(\""
            + id
            + "\") tells whether the push was stored. "
            + why,
        id,
        cause);
  }
}
