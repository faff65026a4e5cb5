package dev.siding.internal.admin;

import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.store.JobRow;
import java.util.List;
import java.util.Optional;

/** What the engine needs from whatever runs its jobs. */
public interface DispatcherHooks {
  /** Interrupts a job that was cancelled, if this process is running it. */
  void stopCancelled(JobRow row);

  /**
   * Puts into the store any jobs that the driver holds outside it, because someone wants to look.
   */
  default void beforeRead() {}

  /** Counts the jobs that it holds outside the store, and leaves them there. */
  default List<Census.Group> countOutside(int front) {
    return List.of();
  }

  /** Whether jobs may call {@link dev.siding.JobContext#succeedWithin}. */
  default boolean acceptsTransactions() {
    return true;
  }

  /** Has another thread do the {@code PendingWork}, and says so. If not, this one does it. */
  default boolean takesPendingWork() {
    return false;
  }

  /** Throws if a job that became ready now would never run. */
  default void checkRunnable() {}

  /** Whether jobs run as they are pushed, whatever time or key they would wait for. */
  default boolean runsAtOnce() {
    return false;
  }

  /** The workers of a queue that is the only one on its store. Others are known by their leases. */
  default Optional<WorkerGroups> crews() {
    return Optional.empty();
  }
}
