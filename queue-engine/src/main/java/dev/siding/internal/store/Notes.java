package dev.siding.internal.store;

import com.google.common.collect.Sets;
import dev.siding.JobInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a job gathers on its way. Most gather nothing.
 *
 * @param lost how many workers in a row were lost while they held it
 * @param saved its steps, cursor, progress and result
 */
public record Notes(
    List<JobInfo.FailedAttempt> errors, Set<Mark> marks, int lost, Map<String, String> saved) {
  public static final Notes NONE = new Notes(List.of(), Set.of(), 0, Map.of());

  /** Given to {@link #withSaved} as a value, removes the entry. */
  public static final String REMOVED = "\0";

  private static final int MOST_ERRORS = 100;
  private static final int MOST_STACK_TRACES = 10;

  /** A fact about a job that its state does not tell. */
  public enum Mark {
    /** It was cancelled while it ran, and its thread has not yet returned. */
    CANCELLING,
    /** It recorded its success in its own transaction, and its thread has not yet returned. */
    COMMITTED,
    /** A worker was lost while it held this job alone, as a suspect. */
    LOST_ALONE,
    /** The last worker to claim it lacked its class. */
    UNKNOWN_TYPE,
    /** Other jobs have been pushed to run after it. */
    AWAITED,
    /** It has yet to be linked to the jobs that it runs after, or counted in its batch. */
    UNATTACHED,
    /** It has yet to be counted in its batch. */
    JOINING,
    /** It waits for other jobs to end. */
    NEEDS_JOBS,
    /** It follows its batch, and is no member of it. */
    CALLBACK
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
    return new Notes(List.copyOf(kept), marks, lost, saved);
  }

  public boolean has(Mark mark) {
    return !marks.isEmpty() && marks.contains(mark);
  }

  public Notes with(Mark mark, boolean set) {
    if (has(mark) == set) {
      return this;
    }
    return new Notes(
        errors, Sets.immutableEnumSet(Sets.symmetricDifference(marks, Set.of(mark))), lost, saved);
  }

  /** For a job whose attempt has ended with its worker alive. */
  public Notes clearedOfSuspicion() {
    return withLost(0).with(Mark.LOST_ALONE, false);
  }

  public Notes withLost(int times) {
    return times == lost ? this : new Notes(errors, marks, times, saved);
  }

  public Notes withSaved(Map<String, String> changes) {
    if (changes.isEmpty()) {
      return this;
    }
    Map<String, String> all = new TreeMap<>(saved);
    all.putAll(changes);
    all.values().removeIf(REMOVED::equals);
    return new Notes(errors, marks, lost, Collections.unmodifiableMap(all));
  }
}
