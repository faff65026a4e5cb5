package dev.siding.tests;

import org.slf4j.MDC;

/** All that code can change about the thread that runs it. */
record ThreadTraits(
    Thread thread,
    String name,
    int priority,
    ClassLoader loader,
    Thread.UncaughtExceptionHandler handler,
    String mdc,
    boolean interrupted) {
  private static final String KEY = "spoilt";

  static ThreadTraits now() {
    Thread thread = Thread.currentThread();
    return new ThreadTraits(
        thread,
        thread.getName(),
        thread.getPriority(),
        thread.getContextClassLoader(),
        thread.getUncaughtExceptionHandler(),
        MDC.get(KEY),
        thread.isInterrupted());
  }

  /** Changes everything but the interrupt flag. */
  @SuppressWarnings("ThreadPriorityCheck")
  static void spoil() {
    Thread thread = Thread.currentThread();
    thread.setName(KEY);
    thread.setPriority(Thread.MIN_PRIORITY);
    thread.setContextClassLoader(null);
    thread.setUncaughtExceptionHandler((dead, error) -> {});
    MDC.put(KEY, "yes");
  }
}
