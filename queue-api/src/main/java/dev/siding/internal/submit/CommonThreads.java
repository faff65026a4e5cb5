package dev.siding.internal.submit;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.siding.PushException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.ThreadState;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.MDC;

/** Runs submitted work for backends that have no threads of their own to offer. */
public final class CommonThreads {
  private static final ThreadLocal<Boolean> INSIDE = ThreadLocal.withInitial(() -> false);
  private static final ThreadFactory THREADS =
      new ThreadFactoryBuilder()
          .setThreadFactory(work -> SharedTimer.daemon("siding-submit", work))
          .setNameFormat("siding-submit-%d")
          .setPriority(Thread.NORM_PRIORITY)
          .build();
  private static final Executor POOL = pool();

  /** Work that the pool's own threads may wait for must not queue behind them. */
  private static final Executor NESTED = Executors.newCachedThreadPool(THREADS);

  private CommonThreads() {}

  private static Executor pool() {
    int size = Setting.defaultWorkers();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            size,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(Setting.DEFAULT_CAPACITY),
            THREADS);
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  public static <T> CompletableFuture<T> submit(Callable<T> work) {
    Submission<T> submission = new Submission<>(work);
    ClassLoader loader = Classes.loader();
    try {
      (INSIDE.get() ? NESTED : POOL).execute(() -> run(submission, loader));
    } catch (RejectedExecutionException full) {
      throw new PushException(
          "Too much submitted work is waiting: " + Setting.DEFAULT_CAPACITY + " tasks.", 0, full);
    }

    return submission;
  }

  private static void run(Submission<?> submission, ClassLoader loader) {
    MDC.clear();
    ThreadState clean = new ThreadState();
    Thread.currentThread().setContextClassLoader(loader);
    INSIDE.set(true);
    submission.runOnce(
        () -> {
          try {
            submission.run();
            return null;
          } catch (Throwable error) {
            return error;
          }
        });

    Thread.interrupted();
    clean.restore();
  }
}
