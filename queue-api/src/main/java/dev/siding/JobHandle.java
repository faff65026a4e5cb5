package dev.siding;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/**
 * A job that has been pushed. It still knows how the job ended after the job is pruned. If the
 * store has neither the job nor a record of its end, reading it throws {@link QueueException}.
 */
public interface JobHandle {
  /** Identifies the job to {@link Queue#find} and {@link QueueAdmin}, from any process. */
  String id();

  /** Whether the push added nothing, since this job had its unique or coalescing key already. */
  boolean duplicate();

  JobState state();

  /** The job's details, as they are now. */
  JobInfo info();

  /**
   * Cancels the job. One that is running is interrupted, and is {@link JobState#CANCELLED} once its
   * thread returns.
   *
   * @return false if the job had already ended
   */
  @CanIgnoreReturnValue
  boolean cancel();

  /** Waits for the job to end. Returns the state it has ended in, or has at the limit. */
  @CanIgnoreReturnValue
  JobState await(Duration limit);
}
