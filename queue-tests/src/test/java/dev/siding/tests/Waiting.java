package dev.siding.tests;

import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Futures;
import dev.siding.JobHandle;
import dev.siding.JobState;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Waits that end as soon as they can, and fail only after longer than a busy machine needs. */
final class Waiting {
  private static final Duration MAX_WAIT = Duration.ofSeconds(30);

  private Waiting() {}

  static void until(Callable<Boolean> condition) {
    await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(2))
        .atMost(MAX_WAIT)
        .until(condition);
  }

  static void awaitState(JobHandle job, JobState state) {
    until(() -> job.state() == state);
  }

  static <T> T result(Future<T> future) {
    until(future::isDone);
    return Futures.getUnchecked(future);
  }

  /** What the future failed with, or null. */
  static Throwable errorOf(CompletableFuture<?> future) {
    return result(future.handle((value, error) -> error));
  }
}
