package dev.siding.internal.support;

import dev.siding.PushException;
import dev.siding.Queue;
import java.util.function.Predicate;

/** Who may push while a queue closes: its own jobs and workers, so that work in hand can finish. */
public final class Closing {
  private Closing() {}

  /** {@code isThis} tells whether the queue that this thread works for is the one that closes. */
  public static void checkPush(boolean closing, boolean closed, Predicate<Queue> isThis) {
    if (closed || (closing && !worksFor(isThis))) {
      throw refusal();
    }
  }

  /** Whether this thread runs a job of such a queue, or is one of its workers. */
  public static boolean worksFor(Predicate<Queue> queue) {
    CurrentJob slot = CurrentJob.slot();
    return (slot.workerOf != null && queue.test(slot.workerOf))
        || (slot.context != null && queue.test(slot.context.queue()));
  }

  public static PushException refusal() {
    return new PushException(
        "The queue is closed, or is closing and takes pushes only from its own running jobs.");
  }
}
