package dev.siding.internal.stored;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.BackgroundLoop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes a commit's notifications to this process's dispatcher at once, and to other processes from
 * a thread of its own, so that no push waits for that: a PostgreSQL transaction that notifies holds
 * a cluster-wide lock. Those that pile up go out as one message.
 */
final class Notifier implements Store.Listener {
  private static final Duration GAP = Duration.ofMillis(5);

  /** Each message wakes every process, so the rest after one doubles while a pusher stays busy. */
  private static final long SHORTEST_REST_NANOS = 500_000;

  private static final Duration LONGEST_EXPECTED = Duration.ofSeconds(10);

  private final SharedStore store;
  private final String sender;
  private final BackgroundLoop loop =
      new BackgroundLoop(
          "notifier", "wake other processes", Duration.ofSeconds(5), this::send, () -> {});
  private volatile Store.@Nullable Listener local;
  private Notifications notifications = new Notifications();
  private boolean started;
  private long restNanos = SHORTEST_REST_NANOS;
  private volatile long expectedSince = SystemClock.nanos() - LONGEST_EXPECTED.toNanos();
  private long lastReminder = SystemClock.nanos();

  Notifier(SharedStore store, long process) {
    this.store = store;
    this.sender = process + "\n";
  }

  void forwardTo(Store.Listener dispatcher) {
    local = dispatcher;
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    tell(listener -> listener.onJobAvailable(queue, due));
  }

  @Override
  public void onChange() {
    tell(Store.Listener::onChange);
  }

  private void tell(Consumer<Store.Listener> item) {
    Store.Listener dispatcher = local;
    if (dispatcher != null) {
      item.accept(dispatcher);
    }
    if (store.traits().publishes()) {
      synchronized (this) {
        boolean first = notifications.isEmpty();
        item.accept(notifications);
        if (first) {
          wake();
        }
      }
    }
  }

  /** A message from the store, which may be one of this process's own. */
  void received(String message) {
    Store.Listener dispatcher = local;
    if (dispatcher != null && !message.startsWith(sender)) {
      Notifications.replay(message.substring(message.indexOf('\n') + 1), dispatcher);
    }
  }

  /**
   * Nobody says when a caller commits, so workers are asked to look a few times, ever more seldom.
   */
  synchronized void expectCommit() {
    expectedSince = SystemClock.nanos();
    wake();
  }

  private void wake() {
    if (!started) {
      started = true;
      loop.thread.start();
    }
    loop.wake();
  }

  private long send() {
    long now = SystemClock.nanos();
    long expected = now - expectedSince;
    long untilReminder = Long.MAX_VALUE;
    if (expected < LONGEST_EXPECTED.toNanos()) {
      long gap = Math.max(GAP.toNanos(), expected / 2);
      if (now - lastReminder >= gap) {
        lastReminder = now;
        onChange();
      }
      untilReminder = gap;
    }
    if (flush()) {
      Uninterruptibles.sleepUninterruptibly(restNanos, TimeUnit.NANOSECONDS);
      restNanos = Math.min(restNanos * 2, GAP.toNanos() * 2);
      return 0;
    }
    restNanos = SHORTEST_REST_NANOS;
    return untilReminder;
  }

  @CanIgnoreReturnValue
  private boolean flush() {
    Notifications taken;
    synchronized (this) {
      if (notifications.isEmpty()) {
        return false;
      }
      taken = notifications;
      notifications = new Notifications();
    }
    store.publish(sender + taken.toMessage());
    return true;
  }

  /** Sends what is left, so that a process that pushes and exits still wakes the workers. */
  void close() {
    loop.stop();
    loop.join(Duration.ofMillis(200));
    try {
      flush();
    } catch (StoreException e) {
      // Polling finds those jobs.
    }
  }
}
