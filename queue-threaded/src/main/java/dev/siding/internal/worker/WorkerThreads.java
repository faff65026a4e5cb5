package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Makes one consumer's threads. */
public final class WorkerThreads {
  private static final Duration LONGEST_START = Duration.ofSeconds(1);

  private final ThreadFactory factory;
  private final ClassLoader loader = Classes.loader();
  private final AtomicInteger count = new AtomicInteger();
  private final boolean named;

  public WorkerThreads(BackendContext context) {
    Settings settings = context.settings();
    ThreadFactory given = context.threadFactory();
    boolean virtual = settings.find(Setting.VIRTUAL_THREADS).orElse(false);
    if (virtual && given != null) {
      throw settings.invalid(Setting.VIRTUAL_THREADS, "cannot go with a thread factory. Keep one");
    }
    named = given != null;
    factory =
        given != null ? given : virtual ? virtualThreads(settings) : WorkerThreads::platformThread;
  }

  /**
   * Runs code that starts workers. A thread from a user's factory inherits the thread-locals of the
   * one that makes it, such as a login, so that factory is called on a thread that has none.
   */
  @SuppressWarnings("ThreadPriorityCheck") // Only undoes what was inherited.
  public void start(Runnable starter) {
    if (!named) {
      starter.run();
      return;
    }
    CompletableFuture<?> started =
        CompletableFuture.runAsync(
            starter,
            work -> {
              Thread clean = SharedTimer.daemon("siding-starter", work);
              clean.setContextClassLoader(loader);
              clean.setPriority(Thread.NORM_PRIORITY);
              clean.start();
            });
    try {
      Uninterruptibles.getUninterruptibly(started, LONGEST_START);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException("The thread factory failed.", e.getCause());
    } catch (TimeoutException e) {
      // The factory may wait for this thread, as a lambda in a class that it initialises does.
      var unused =
          started.whenComplete(
              (done, error) -> {
                if (error != null) {
                  Log.error("The thread factory failed, so a worker is missing.", error);
                }
              });
    }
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
