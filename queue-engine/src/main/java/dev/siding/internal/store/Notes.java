package dev.siding.internal.store;

import dev.siding.JobInfo;
import java.util.ArrayList;
import java.util.List;

/**
 * What a job gathers on its way. Most gather nothing.
 *
 * @param cancelling it was cancelled while it ran, and its thread has not yet returned
 */
public record Notes(List<JobInfo.FailedAttempt> errors, boolean cancelling) {
  public static final Notes NONE = new Notes(List.of(), false);

  private static final int MOST_ERRORS = 100;
  private static final int MOST_STACK_TRACES = 10;

  public Notes withError(JobInfo.FailedAttempt error) {
    List<JobInfo.FailedAttempt> kept =
        new ArrayList<>(errors.subList(errors.size() < MOST_ERRORS ? 0 : 1, errors.size()));
    kept.add(error);
    int aged = kept.size() - 1 - MOST_STACK_TRACES;
    if (aged >= 0) {
      JobInfo.FailedAttempt old = kept.get(aged);
      kept.set(
          aged, new JobInfo.FailedAttempt(old.attempt(), old.at(), old.type(), old.message(), ""));
    }
    return new Notes(List.copyOf(kept), cancelling);
  }

  public Notes withCancelling(boolean now) {
    return now == cancelling ? this : new Notes(errors, now);
  }
}
