package dev.siding.internal.threaded;

import dev.siding.QueueException;

/** What a queue puts on a pool's lane. */
interface Task {
  /** Does whatever part of this task is still to do. It may be called by several workers. */
  void runOn(Worker worker);

  /** Gives up the part that has not begun, because the queue has closed. */
  void drop(QueueException reason);
}
