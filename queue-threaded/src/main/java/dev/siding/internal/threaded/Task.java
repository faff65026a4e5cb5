package dev.siding.internal.threaded;

/** What a queue gives to a pool's workers. */
interface Task {
  /** Does whatever part of this task is still to do. It may be called by several workers. */
  void runOn(Worker worker);
}
