package dev.siding.internal.store;

import com.google.common.collect.Sets;
import dev.siding.JobInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a job gathers on its way. Most gather nothing.
 *
 * @param lost how many workers in a row were lost while they held it
 */
public record Notes(List<JobInfo.FailedAttempt> errors, Set<Mark> marks, int lost) {
  public static final Notes NONE = new Notes(List.of(), Set.of(), 0);

  private static final int MOST_ERRORS = 100;
  private static final int MOST_STACK_TRACES = 10;

  /** A fact about a job that its state does not tell. */
  public enum Mark {
    /** It was cancelled while it ran, and its thread has not yet returned. */
    CANCELLING,
    /** It recorded its success in its own transaction, and its thread has not yet returned. */
    COMMITTED,
    /** The last worker to claim it lacked its class. */
    UNKNOWN_TYPE
  }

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
    return new Notes(List.copyOf(kept), marks, lost);
  }

  public boolean has(Mark mark) {
    return !marks.isEmpty() && marks.contains(mark);
  }

  public Notes with(Mark mark, boolean set) {
    if (has(mark) == set) {
      return this;
    }
    return new Notes(
        errors, Sets.immutableEnumSet(Sets.symmetricDifference(marks, Set.of(mark))), lost);
  }

  public Notes withLost(int times) {
    return times == lost ? this : new Notes(errors, marks, times);
  }
}
