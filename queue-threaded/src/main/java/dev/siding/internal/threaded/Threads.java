package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.internal.Classes;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes one queue's threads, and so tells them from those of any other. */
final class Threads {
  private final ThreadFactory factory;
  private final ClassLoader loader = Classes.loader();
  private final AtomicInteger count = new AtomicInteger();
  private final boolean named;

  Threads(Setup setup) {
    Settings settings = setup.settings();
    ThreadFactory given = setup.threadFactory();
    boolean virtual = settings.find(Setting.VIRTUAL_THREADS).orElse(false);
    if (virtual && given != null) {
      throw settings.invalid(Setting.VIRTUAL_THREADS, "cannot go with a thread factory. Keep one");
    }
    named = given != null;
    factory = given != null ? given : virtual ? virtualThreads(settings) : Threads::platformThread;
  }

  /** A worker takes nothing from whichever thread, maybe a job's, happens to start it. */
  @SuppressWarnings("ThreadPriorityCheck") // Only undoes what was inherited.
  Thread worker(Runnable loop) {
    Thread thread = requireNonNull(factory.newThread(loop), "The thread factory returned null.");
    thread.setDaemon(true);
    if (!named) {
      thread.setName("siding-worker-" + count.incrementAndGet());
      thread.setContextClassLoader(loader);

      thread.setPriority(Thread.NORM_PRIORITY);
    }
    return thread;
  }

  private static Thread platformThread(Runnable loop) {
    return new Thread(null, loop, "siding", 0, false);
  }

  private static ThreadFactory virtualThreads(Settings settings) {
    if (Runtime.version().feature() < 21) {
      throw settings.invalid(
          Setting.VIRTUAL_THREADS,
          "needs Java 21 or later, and this is Java "
              + Runtime.version().feature()
              + ". Remove it, or use a newer Java");
    }
    try {
      Class<?> builderType = Class.forName("java.lang.Thread$Builder");
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      builderType.getMethod("inheritInheritableThreadLocals", boolean.class).invoke(builder, false);
      return (ThreadFactory) builderType.getMethod("factory").invoke(builder);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Java has no virtual threads.", e);
    }
  }
}
