package dev.siding.internal.support;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** What a job may change on its thread, noted beforehand so that it can be put back. */
public final class ThreadState {
  private final Thread thread = Thread.currentThread();
  private final String name = thread.getName();
  private final int priority = thread.getPriority();
  private final @Nullable ClassLoader loader = thread.getContextClassLoader();
  private final Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
  private final @Nullable Map<String, String> mdc = MDC.getCopyOfContextMap();

  /** Leaves the interrupt flag, which belongs to whoever owns the thread. */
  @SuppressWarnings("ThreadPriorityCheck") // Only undoes a job's change.
  public void restore() {
    if (!name.equals(thread.getName())) {
      thread.setName(name);
    }
    if (thread.getPriority() != priority) {
      thread.setPriority(priority);
    }
    if (thread.getContextClassLoader() != loader) {
      thread.setContextClassLoader(loader);
    }
    if (thread.getUncaughtExceptionHandler() != handler) {
      thread.setUncaughtExceptionHandler(handler);
    }
    if (mdc == null) {
      MDC.clear();
    } else {
      MDC.setContextMap(mdc);
    }
  }
}
