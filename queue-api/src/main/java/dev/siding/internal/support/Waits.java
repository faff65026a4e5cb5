package dev.siding.internal.support;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import java.time.Duration;

/** Waiting, for methods that throw no checked exception. */
public final class Waits {
  private Waits() {}

  /** Keeps the thread's interrupt, and gives the exception to throw. */
  public static QueueException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new QueueException("Interrupted while waiting for " + awaited + ".", cause);
  }

  /** Sleeps a moment. False once the deadline, a {@link SystemClock#nanos} value, has passed. */
  public static boolean pause(long deadline) {
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1));
    return SystemClock.nanos() - deadline < 0;
  }
}
