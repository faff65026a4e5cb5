package dev.siding.internal.bootstrap;

import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Log;
import dev.siding.spi.Settings;
import java.util.concurrent.locks.LockSupport;

/** Closes a queue when the JVM exits. */
public final class ShutdownHook {
  private final Thread thread;

  public ShutdownHook(Runnable close) {
    thread = new Thread(null, () -> outlastFullHeap(close), "siding-shutdown", 0, false);
  }

  /** A job may fill the heap for a moment. If that ended the hook, the other jobs would be lost. */
  private static void outlastFullHeap(Runnable close) {
    for (int tries = 0; tries < 100; tries++) {
      try {
        close.run();
        return;
      } catch (OutOfMemoryError full) {
        LockSupport.parkNanos(50_000_000);
      }
    }
    close.run();
  }

  public void installIfWanted(Settings settings) {
    if (settings.find(Setting.SHUTDOWN_HOOK).orElse(true)) {
      try {
        Runtime.getRuntime().addShutdownHook(thread);
      } catch (IllegalStateException exiting) {
        Log.urgent(
            "A queue was started while the JVM is exiting. Close it, or its jobs may not run.");
      }
    }
  }

  public void remove() {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
    } catch (IllegalStateException exiting) {
      // The hook has started, and finds the queue closed.
    }
  }
}
