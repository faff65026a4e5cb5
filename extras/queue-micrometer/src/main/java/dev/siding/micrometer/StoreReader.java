package dev.siding.micrometer;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.admin.EngineAdmin;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Reads the store on a thread of its own, so that a scrape never waits for it. */
final class StoreReader {
  /** A slow read earns a pause this many times as long, up to {@link #MOST_PERIODS}. */
  private static final int REST = 50;

  private static final int MOST_PERIODS = 12;

  /** How long a read may take before the one before it is no longer shown. */
  private static final int PATIENCE_PERIODS = 3;

  private record Latest(Reading reading, long expiresNanos) {}

  private final EngineAdmin admin;
  private final Labels labels;
  private final long periodNanos;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile @Nullable Latest latest;

  StoreReader(EngineAdmin admin, Labels labels, Duration period) {
    this.admin = admin;
    this.labels = labels;
    this.periodNanos = period.toNanos();
  }

  void start(Consumer<Reading> listener) {
    SharedTimer.daemon("siding-metrics", () -> loop(listener)).start();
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
          Log.warn("The queue's depth could not be read. Its gauges are NaN until it can.", e);
        }
        failing = true;
      }
    }
    latest = null;
  }

  /** Returns how long to pause before the next read. */
  private long read(Consumer<Reading> listener) {
    long start = System.nanoTime();
    Reading reading = Reading.of(admin.census(), labels);
    long end = System.nanoTime();
    long pause = Math.max(periodNanos, Math.min(MOST_PERIODS * periodNanos, REST * (end - start)));
    latest = new Latest(reading, end + pause + PATIENCE_PERIODS * periodNanos);
    listener.accept(reading);
    return pause;
  }
}
