package dev.siding.internal.admin;

import dev.siding.admin.Backlog;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.store.JobRow;
import java.util.List;
import java.util.Optional;

/** What the engine needs from whatever hands its jobs to workers. */
public interface DispatcherHooks {
  /** Interrupts a job that was cancelled, if this process is running it. */
  void stopCancelled(JobRow row);

  /** Gives rows to any jobs that have none, because someone is about to read. */
  default void beforeRead() {}

  /**
   * Counts the jobs that have no row, and leaves them so. Only the first {@code byType} are split
   * by type.
   */
  default List<Backlog.Group> countWithoutRows(int byType) {
    return List.of();
  }

  /** Has another thread do the pending work, and says so. If not, this one does it. */
  default boolean takesPendingWork() {
    return false;
  }

  /** Throws if a job that became ready now would never run. */
  default void checkRunnable() {}

  /** The workers of a queue that is the only one on its store. Others are known by their leases. */
  default Optional<WorkerAllocation> localWorkers() {
    return Optional.empty();
  }
}
