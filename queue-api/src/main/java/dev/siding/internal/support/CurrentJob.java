package dev.siding.internal.support;

import dev.siding.JobContext;
import dev.siding.Queue;
import org.jspecify.annotations.Nullable;

/** One thread's place for the job that it is running. */
public final class CurrentJob {
  private static final ThreadLocal<CurrentJob> SLOT = ThreadLocal.withInitial(CurrentJob::new);

  public @Nullable JobContext context;

  /**
   * The queue that has this thread as a worker, and so also runs its handlers and callbacks here.
   */
  public @Nullable Queue workerOf;

  private CurrentJob() {}

  public static CurrentJob slot() {
    return SLOT.get();
  }
}
