package dev.siding.internal.support;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the log readable however many jobs fail. In each minute the first failures are logged in
 * full, the next in one line each, and the rest are counted. The first of each kind is always in
 * full, so that a flood hides no other failure.
 */
final class FailureLog {
  private static final long PERIOD_NANOS = Duration.ofMinutes(1).toNanos();
  private static final Duration COUNTED_FOR = Duration.ofSeconds(10);
  private static final int MAX_IN_FULL = 10;
  private static final int MAX_LINES = 100;
  private static final int MAX_KINDS = 50;

  /** The key under which kinds beyond the limit are counted together. */
  private static final Object OTHERS = new Object();

  interface Level {
    void log(String message, @Nullable Throwable error);
  }

  private record Entry(Level level, Supplier<String> message, Throwable error) {
    String line() {
      return message.get() + " " + Text.describe(error);
    }
  }

  private record Count(long failures, Entry last) {}

  private enum Form {
    FULL,
    LINE,
    COUNTED
  }

  private final LongSupplier nanos;
  private final Set<Object> kinds = new HashSet<>();
  private final Map<Object, Count> counts = new LinkedHashMap<>();
  private long periodStart;
  private long inPeriod;
  private @Nullable Future<?> pendingFlush;

  FailureLog(LongSupplier nanos) {
    this.nanos = nanos;
  }

  /**
   * Failures are of one kind if their subjects are equal, and they were thrown by the same code.
   */
  void write(Level level, Object subject, Supplier<String> message, Throwable error) {
    Entry entry = new Entry(level, message, error);
    switch (chooseForm(List.of(subject, origin(error)), entry)) {
      case FULL -> level.log(message.get(), error);
      case LINE -> level.log(entry.line(), null);
      case COUNTED -> {}
    }
  }

  /** Leaves out the message, which often holds an id. */
  private static Object origin(Throwable error) {
    try {
      Throwable root = Throwables.getRootCause(error);
      return List.of(
          error.getClass().getName(),
          root.getClass().getName(),
          Arrays.stream(root.getStackTrace()).limit(1).toList());
    } catch (Throwable broken) {
      return error.getClass().getName();
    }
  }

  private synchronized Form chooseForm(Object kind, Entry entry) {
    long now = nanos.getAsLong();
    if (inPeriod == 0 || now - periodStart >= PERIOD_NANOS) {
      periodStart = now;
      inPeriod = 0;
      kinds.clear();
    }
    inPeriod++;
    if ((kinds.size() < MAX_KINDS && kinds.add(kind)) || inPeriod <= MAX_IN_FULL) {
      return Form.FULL;
    }
    if (inPeriod <= MAX_LINES) {
      return Form.LINE;
    }
    counts.merge(
        kinds.contains(kind) ? kind : OTHERS,
        new Count(1, entry),
        (before, one) -> new Count(before.failures() + 1, entry));
    if (pendingFlush == null) {
      // A logger may block, and the timer must not.
      pendingFlush = SharedTimer.after(COUNTED_FOR, () -> SharedTimer.runAside(this::flush));
    }
    return Form.COUNTED;
  }

  /** Logs the counts so far. */
  void flush() {
    takeCounts()
        .forEach(
            (kind, count) ->
                count
                    .last()
                    .level()
                    .log(
                        count.failures()
                            + " more failures "
                            + (kind.equals(OTHERS) ? "of many kinds" : "of one kind")
                            + " came too fast to log each. The last: "
                            + count.last().line(),
                        null));
  }

  private synchronized Map<Object, Count> takeCounts() {
    if (pendingFlush != null) {
      pendingFlush.cancel(false);
      pendingFlush = null;
    }
    Map<Object, Count> taken = new LinkedHashMap<>(counts);
    counts.clear();
    return taken;
  }
}
