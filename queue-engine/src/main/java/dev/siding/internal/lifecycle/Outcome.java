package dev.siding.internal.lifecycle;

import dev.siding.JobInfo;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What came of a claim. It is a value: nothing has been written yet. */
public sealed interface Outcome {
  Outcome DONE = new Done();
  Outcome HANDED_BACK = new HandedBack();

  Outcome CANCELLED = new Cancelled();

  record Done() implements Outcome {}

  /** The attempt failed. With no {@code retryIn}, the job is dead. */
  record Failed(Throwable thrown, JobInfo.FailedAttempt error, @Nullable Duration retryIn)
      implements Outcome {}

  /** The job is to run again later, having used no attempt. */
  record Snoozed(Duration delay) implements Outcome {}

  /** The job goes back to its position in its queue, having used no attempt. */
  record HandedBack() implements Outcome {}

  /** The job was interrupted because its row says that it is cancelled. */
  record Cancelled() implements Outcome {}

  /** This process lacks the job's class, so the job waits for one that has it. */
  record UnknownType() implements Outcome {}

  /**
   * No worker holds the job any more. With no delay, the job goes back to its position in its
   * queue.
   */
  record Lost(Suspicion.Evidence evidence, Duration delay) implements Outcome {}

  /** The job could not start here now, and is offered again later. */
  record Postponed(Duration delay) implements Outcome {}
}
