package dev.siding.internal.execution;

import dev.siding.internal.lifecycle.Outcome;

/** Hears of this process's pushes and attempts, on their own threads, so it must be quick. */
public interface Observer {
  /** Jobs were stored. */
  void pushed(String queue, String type, int jobs);

  /** An attempt has ended. Its outcome has yet to be written. */
  void attempted(String queue, String type, Outcome outcome, long waitedNanos, long ranNanos);
}
