package dev.siding;

/** Where a job is in its life. */
public enum JobState {
  /** Waits for a time: its delay, a retry or the end of a snooze. */
  SCHEDULED,
  /** Waits for other jobs. */
  BLOCKED,
  /** Waits for a worker. */
  READY,
  /** A worker has it. */
  RUNNING,
  SUCCEEDED,
  /** Failed, and will not be tried again unless someone retries it. */
  DEAD,
  CANCELLED;

  /** Whether this is {@link #SUCCEEDED}, {@link #DEAD} or {@link #CANCELLED}. */
  public boolean hasEnded() {
    return this == SUCCEEDED || this == DEAD || this == CANCELLED;
  }
}
