package dev.siding.internal.threaded;

import dev.siding.internal.engine.Schedules;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The thread that fires a process's schedules. It is started only if there are any. */
final class Ticker {
  private final Schedules schedules;
  private final Routine routine;

  /** It looks at least every {@code longestSleep}, for clock jumps and other processes' changes. */
  Ticker(Schedules schedules, Duration longestSleep, Runnable beforeTick) {
    this.schedules = schedules;
    routine =
        new Routine(
            "schedules",
            "fire schedules",
            Duration.ofSeconds(1),
            () -> {
              beforeTick.run();
              return Math.min(
                  TimeUnit.MICROSECONDS.toNanos(schedules.tick()), longestSleep.toNanos());
            },
            () -> {});
  }

  void start() {
    if (!schedules.isEmpty()) {
      try {
        // Here, so that a queue which has started lists its schedules.
        schedules.tick();
      } catch (RuntimeException e) {
        // The routine meets it too, and reports it.
      }
      routine.thread.start();
    }
  }

  void stop() {
    routine.stop();
  }
}
