package dev.siding.internal.worker;

/** What a queue gives to a pool's workers. */
public interface Task {
  /** Does whatever part of this task is still to do. It may be called by several workers. */
  void runOn(Worker worker);
}
