package dev.siding.internal.worker;

import dev.siding.internal.execution.Attempt;

/** What the source of a consumer's jobs does as the consumer shuts down, in this order. */
public interface ShutdownSteps {
  /**
   * Called by each thread that closes the consumer. Returns whether there are workers to wait for.
   */
  boolean beginShutdown();

  /** Refuses all further jobs and says so, if nothing runs and nothing more will. */
  boolean closeIfIdle();

  /**
   * The workers are about to be stopped. If not {@code finished}, the wait for them has run out.
   */
  default void beforeStop(boolean finished) {}

  /** Whether a job that is still running then must be reported, since nobody will run it again. */
  default boolean isLostWithProcess(Attempt attempt) {
    return true;
  }

  default void afterStop() {}
}
