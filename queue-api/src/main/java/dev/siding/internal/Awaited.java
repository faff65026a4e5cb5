package dev.siding.internal;

/** A handle that can tell {@link dev.siding.JobOptions#after} what the store may have forgotten. */
public interface Awaited {
  /**
   * Whether the job has succeeded and may be gone, so that there is nothing to wait for.
   *
   * @throws IllegalArgumentException if it is gone and did not succeed
   */
  boolean isLongDone();
}
