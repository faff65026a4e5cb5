package dev.siding.internal.support;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** One timer thread for all queues, alive only while a task is scheduled. Tasks must not block. */
public final class SharedTimer {
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, loop -> daemon("siding-timer", loop));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(1, TimeUnit.MINUTES);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private SharedTimer() {}

  public static Future<?> after(Duration delay, Runnable task) {
    return TIMER.schedule(task, TimeUnit.NANOSECONDS.convert(delay), TimeUnit.NANOSECONDS);
  }

  /** Runs a report that may block, for a caller that must not, on a thread of its own. */
  public static void runAside(Runnable report) {
    daemon("siding-report", report).start();
  }

  /** An unstarted thread for Siding's own work. */
  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(null, work, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
