package dev.siding.internal;

import dev.siding.QueueException;
import java.util.concurrent.CountDownLatch;

/** Waiting, for methods that throw no checked exception. */
public final class Waits {
  private Waits() {}

  public static void untilClosed(CountDownLatch closed) {
    try {
      closed.await();
    } catch (InterruptedException e) {
      throw interrupted("the queue to close", e);
    }
  }

  /** Keeps the thread's interrupt, and gives the exception to throw. */
  public static QueueException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new QueueException("Interrupted while waiting for " + awaited + ".", cause);
  }
}
