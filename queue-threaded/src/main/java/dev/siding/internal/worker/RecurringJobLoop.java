package dev.siding.internal.worker;

import dev.siding.internal.recurring.RecurringJobs;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The thread that fires a process's schedules. It is started only if there are any. */
public final class RecurringJobLoop {
  private final RecurringJobs schedules;
  private final BackgroundLoop loop;

  /** It looks at least every {@code longestSleep}, for clock jumps and other processes' changes. */
  public RecurringJobLoop(RecurringJobs schedules, Duration longestSleep, Runnable beforeTick) {
    this.schedules = schedules;
    loop =
        new BackgroundLoop(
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

  public void start() {
    if (!schedules.isEmpty()) {
      try {
        // Here, so that a queue which has started lists its schedules.
        schedules.tick();
      } catch (RuntimeException e) {
        // The loop meets it too, and reports it.
      }
      loop.thread.start();
    }
  }

  public void stop() {
    loop.stop();
  }
}
