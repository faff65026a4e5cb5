package dev.siding.internal.support;

import dev.siding.JobContext;
import org.jspecify.annotations.Nullable;

/** One thread's place for the job that it is running. */
public final class CurrentJob {
  private static final ThreadLocal<CurrentJob> SLOT = ThreadLocal.withInitial(CurrentJob::new);

  public @Nullable JobContext context;

  private CurrentJob() {}

  public static CurrentJob slot() {
    return SLOT.get();
  }
}
