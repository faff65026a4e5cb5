package dev.siding.internal;

/** Closes a queue when the JVM exits. */
public final class ShutdownHook {
  private final Thread thread;

  public ShutdownHook(Runnable close) {
    thread = new Thread(null, close, "siding-shutdown", 0, false);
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
