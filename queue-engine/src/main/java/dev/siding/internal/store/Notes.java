package dev.siding.internal.store;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import dev.siding.JobInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The little that a job's row notes on its way. The rest is in its {@link JobRecord}s.
 *
 * @param errors its last error in brief, if it has failed; in format 1, all of them
 * @param lost how many workers in a row were lost while they held it
 * @param saved values by the names below; in format 1, its steps, cursors and progress too
 */
public record Notes(
    List<JobInfo.FailedAttempt> errors, Set<Mark> marks, int lost, Map<String, String> saved) {
  public static final Notes NONE = new Notes(List.of(), Set.of(), 0, Map.of());

  /** How many errors the job has had. */
  public static final String FAILURES = "failures";

  /** The hashes of the stack frames that its latest errors share with others, between spaces. */
  public static final String TRACES = "traces";

  /** What the attempt that succeeded left for the pusher. */
  public static final String RESULT = "result";

  /** Present if a job with a coalescing key may have saved steps, which a new run would skip. */
  public static final String RESUMES = "resumes";

  /** When it last came back from a worker, or a key or another job changed its state. */
  public static final String MOVED = "moved";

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
    /** It has yet to be attached to the jobs that it runs after, or counted in its batch. */
    UNATTACHED,
    /** It has yet to be counted in its batch. */
    JOINING,
    /** It waits for other jobs to end. */
    NEEDS_JOBS,
    /** It follows its batch, and is no member of it. */
    CALLBACK
  }

  public Optional<JobInfo.FailedAttempt> lastError() {
    return errors.isEmpty() ? Optional.empty() : Optional.of(errors.get(errors.size() - 1));
  }

  public Notes withLastError(JobInfo.FailedAttempt brief) {
    return new Notes(List.of(brief), marks, lost, saved);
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

  /** 0 if there is none of that name. */
  public long number(String name) {
    Long number = Longs.tryParse(saved.getOrDefault(name, ""));
    return number == null ? 0 : number;
  }

  /** A null value removes the one of that name. */
  public Notes withSaved(String name, @Nullable String value) {
    if (Objects.equals(saved.get(name), value)) {
      return this;
    }
    Map<String, String> all = new HashMap<>(saved);
    all.compute(name, (same, old) -> value);
    return new Notes(errors, marks, lost, Map.copyOf(all));
  }
}
