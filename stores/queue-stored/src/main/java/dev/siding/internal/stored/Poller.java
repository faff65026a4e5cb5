package dev.siding.internal.stored;

import dev.siding.internal.dispatch.DueJobPromoter;
import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.Store;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.Interval;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the dispatcher's {@link ReadyQueues} fresh: from hints, by polling, and as scheduled jobs
 * fall due.
 */
final class Poller implements Store.Listener {
  private static final long SHORTEST_GAP_NANOS = Duration.ofMillis(2).toNanos();

  private final JobClaimer claimer;
  private final DueJobPromoter promoter;
  private final ReadyQueues readyQueues;
  private final Interval poll;

  private Notifications notifications = new Notifications();
  private volatile boolean changed;

  /**
   * A poll waits until then, so that looking takes a small share of the time however slow it is.
   */
  private long rested = SystemClock.nanos();

  private long storeMicros;
  private long polledAt = SystemClock.nanos();

  Poller(Engine engine, Duration pollInterval) {
    this.claimer = engine.claimer;
    this.promoter = engine.promoter;

    this.readyQueues = engine.readyQueues;
    this.poll = new Interval(pollInterval);
  }

  @Override
  public synchronized void onJobAvailable(String queue, long due) {
    notifications.onJobAvailable(queue, due);
  }

  @Override
  public void onChange() {
    changed = true;
  }

  /** Returns whether it polled the store. With work in hand, it rests longer between polls. */
  boolean poll(boolean busy) {
    take().replay(readyQueues);
    if (nanosToNextPoll() > 0) {
      return false;
    }
    changed = false;
    poll.makeDue();
    boolean more = nanosToNextDue() <= 0 && promoter.promote();
    long start = SystemClock.nanos();
    storeMicros = claimer.refresh();
    polledAt = SystemClock.nanos();
    poll.done();
    long rest = Math.min((polledAt - start) * (busy ? 20 : 4), Duration.ofSeconds(1).toNanos());
    rested = more ? polledAt : polledAt + Math.max(SHORTEST_GAP_NANOS, rest);
    return true;
  }

  private synchronized Notifications take() {
    Notifications taken = notifications;
    notifications = new Notifications();
    return taken;
  }

  long nanosToNextPoll() {
    long wanted = changed ? 0 : Math.min(poll.nanosLeft(), nanosToNextDue());
    return Math.max(wanted, rested - SystemClock.nanos());
  }

  /** By the store's clock, which this only ever underestimates. */
  private long nanosToNextDue() {
    long micros = readyQueues.nextDue() - storeMicros;
    return TimeUnit.MICROSECONDS.toNanos(micros) - (SystemClock.nanos() - polledAt);
  }
}
