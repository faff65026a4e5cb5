package dev.siding.internal.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.Text;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A thread that repeats one step. A failing step is logged once for each outage, and tried again.
 */
public final class BackgroundLoop {
  public final Thread thread;

  private final String purpose;
  private final Duration longestPause;
  private final LongSupplier step;
  private final Runnable afterwards;
  private volatile boolean stopped;

  /**
   * The unpark alone is not enough: any wait inside the step, for a connection say, can use it up.
   */
  private volatile boolean woken;

  /**
   * @param purpose completes "Siding cannot ..."
   * @param step returns how many nanoseconds to wait before the next, unless woken
   */
  public BackgroundLoop(
      String name, String purpose, Duration longestPause, LongSupplier step, Runnable afterwards) {
    this.thread = SharedTimer.daemon("siding-" + name, this::repeat);
    this.purpose = purpose;
    this.longestPause = longestPause;
    this.step = step;
    this.afterwards = afterwards;
  }

  public void wake() {
    if (!woken) {
      woken = true;
      LockSupport.unpark(thread);
    }
  }

  public void stop() {
    stopped = true;
    wake();
  }

  public void join(Duration limit) {
    Uninterruptibles.joinUninterruptibly(thread, limit);
  }

  private void repeat() {
    ExponentialBackoff failing = null;
    while (!stopped) {
      try {
        Thread.interrupted();
        woken = false;
        long nanos = step.getAsLong();
        if (failing != null) {
          failing = null;
          Log.info("Siding can " + purpose + " again.");
        }
        if (!woken && !stopped) {
          LockSupport.parkNanos(this, nanos);
        }
      } catch (Throwable e) {
        failing = backOff(failing, e);
      }
    }
    afterwards.run();
  }

  private @Nullable ExponentialBackoff backOff(
      @Nullable ExponentialBackoff failing, Throwable error) {
    try {
      if (failing == null && !stopped) {
        // A store's own message says it all; anything else is a surprise, and needs its trace.
        Log.warn(
            "Siding cannot " + purpose + ", and keeps trying. " + Text.message(error),
            error instanceof StoreException ? null : error);
      }
      ExponentialBackoff pause = failing != null ? failing : new ExponentialBackoff(longestPause);
      pause.sleep();
      return pause;
    } catch (OutOfMemoryError e) {
      return failing;
    }
  }
}
