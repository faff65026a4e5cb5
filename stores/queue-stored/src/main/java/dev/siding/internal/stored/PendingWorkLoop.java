package dev.siding.internal.stored;

import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.worker.BackgroundLoop;
import java.time.Duration;

/** The thread that does a shared store's {@link PendingWork}, so that the dispatcher never does. */
final class PendingWorkLoop {
  private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(4).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofMillis(250).toNanos();

  /** How soon the work that another process left is found. */
  private static final Duration POLL = Duration.ofSeconds(15);

  final BackgroundLoop loop;
  private long pauseNanos = SHORTEST_PAUSE_NANOS;

  PendingWorkLoop(PendingWork work) {
    loop =
        new BackgroundLoop(
            "dependents",
            "move on the jobs that wait for others",
            Duration.ofSeconds(1),
            () -> nanosToWait(work.step()),
            () -> {});
  }

  private long nanosToWait(PendingWork.Progress progress) {
    pauseNanos =
        progress == PendingWork.Progress.BLOCKED
            ? Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS)
            : SHORTEST_PAUSE_NANOS;
    return switch (progress) {
      case NONE -> POLL.toNanos();
      case BLOCKED -> pauseNanos;
      case MADE -> 0;
    };
  }
}
