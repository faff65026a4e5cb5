package dev.siding.micrometer;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueAdmin;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the store on a thread of its own, so that a scrape never waits for it. */
final class BacklogPoller {
  private static final Logger LOG = LoggerFactory.getLogger("dev.siding");

  /** A slow read earns a pause this many times as long, up to {@link #MOST_PERIODS}. */
  private static final int REST = 50;

  private static final int MOST_PERIODS = 12;

  /** How long a read may take before the one before it is no longer shown. */
  private static final int STALE_PERIODS = 3;

  private record Latest(Reading reading, long expiresNanos) {}

  private final QueueAdmin admin;
  private final Labels labels;
  private final long periodNanos;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile @Nullable Latest latest;

  BacklogPoller(QueueAdmin admin, Labels labels, Duration period) {
    this.admin = admin;
    this.labels = labels;
    this.periodNanos = period.toNanos();
  }

  void start(Consumer<Reading> listener) {
    Thread thread = new Thread(null, () -> loop(listener), "siding-metrics", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  void stop() {
    stopped.countDown();
  }

  /** A figure from the latest reading; NaN if the store has stopped answering. */
  double value(ToDoubleFunction<Reading> figure) {
    Latest last = latest;
    return last == null || System.nanoTime() - last.expiresNanos > 0
        ? Double.NaN
        : figure.applyAsDouble(last.reading);
  }

  private void loop(Consumer<Reading> listener) {
    boolean failing = false;
    for (long pause = 0;
        !Uninterruptibles.awaitUninterruptibly(stopped, Duration.ofNanos(pause))
            && !admin.isClosing(); ) {
      try {
        pause = read(listener);
        failing = false;
      } catch (RuntimeException e) {
        latest = null;
        pause = periodNanos;
        if (!failing && !admin.isClosing()) {
          LOG.warn("The queue's depth could not be read. Its gauges are NaN until it can.", e);
        }
        failing = true;
      }
    }
    latest = null;
  }

  /** Returns how long to pause before the next read. */
  private long read(Consumer<Reading> listener) {
    long start = System.nanoTime();
    Reading reading = Reading.of(admin.backlog(), labels);
    long end = System.nanoTime();
    long pause = Math.max(periodNanos, Math.min(MOST_PERIODS * periodNanos, REST * (end - start)));
    latest = new Latest(reading, end + pause + STALE_PERIODS * periodNanos);
    listener.accept(reading);
    return pause;
  }
}
