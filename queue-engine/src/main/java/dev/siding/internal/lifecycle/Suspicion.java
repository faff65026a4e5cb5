package dev.siding.internal.lifecycle;

import dev.siding.JobState;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.StoreReader;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Tells a poison job, which kills its process, from those that ran beside it.
 *
 * <p>A job that has lost three workers in a row is a suspect, and starts with no other job, so that
 * a quick killer is lost alone. A slow one never is, since other work cannot wait for it. It is
 * kept apart from other jobs that have lost a worker, and found by being the only one that keeps
 * losing them.
 */
public final class Suspicion {
  /** How long a suspect's process waits for its other jobs to end, before it starts the suspect. */
  public static final Duration WAIT = Duration.ofSeconds(1);

  /** How long it then starts no other job. */
  public static final Duration ALONE = Duration.ofSeconds(2);

  private static final int SUSPECT = 3;
  private static final int KEPT_APART = SUSPECT + 1;
  private static final int MOST_LOST = 8;

  public static final String POISON_MESSAGE =
      "The job's worker process was lost "
          + (SUSPECT + 2)
          + " or more times in a row, and no other job explains it. It seems to kill its process.";

  /** What the loss of a worker says about one of its jobs. */
  public enum Evidence {
    /** The worker was shutting down, or the store itself lost track of the job. */
    NONE,
    /** The job had saved a new step or cursor. */
    ADVANCED,
    /** Another of the worker's jobs had lost a worker before. */
    SHARED,
    /** None of the worker's other jobs had. */
    UNEXPLAINED,
    /** The worker held no other job. */
    ALONE
  }

  public static final Outcome NOT_THE_JOBS_FAULT = new Outcome.Lost(Evidence.NONE, Duration.ZERO);

  private final WorkerKey worker;
  private final List<JobRow> held;

  private final Set<Long> advanced;
  private final long lostBefore;
  private final long lastStart;

  /** Weighs the loss of a worker that held these jobs. */
  public Suspicion(StoreReader reader, WorkerKey worker, List<JobRow> held) {
    this.worker = worker;
    this.held = held;
    advanced = held.isEmpty() ? Set.of() : JobRecords.advanced(reader, held);
    lostBefore = held.stream().filter(row -> row.notes().lost() > 0).count();
    lastStart = held.stream().mapToLong(JobRow::started).max().orElse(0);
  }

  public Outcome outcomeOf(JobRow row, Duration lease) {
    if (worker.closing()) {
      return NOT_THE_JOBS_FAULT;
    }
    if (advanced.contains(row.id())) {
      return new Outcome.Lost(Evidence.ADVANCED, Duration.ZERO);
    }
    Evidence evidence =
        held.size() == 1
            ? Evidence.ALONE
            : lostBefore > (row.notes().lost() > 0 ? 1 : 0)
                ? Evidence.SHARED
                : Evidence.UNEXPLAINED;
    // A job that started later is the likelier cause, and gets time to show it.
    boolean waits = isSuspect(row) && row.started() < lastStart;
    return new Outcome.Lost(evidence, waits ? lease.multipliedBy(3) : Duration.ZERO);
  }

  static boolean isPoison(Notes notes, Evidence evidence) {
    // Once alone may be bad luck, where processes are killed all the time.
    return (evidence == Evidence.ALONE && notes.has(Mark.LOST_ALONE))
        || ((evidence == Evidence.ALONE || evidence == Evidence.UNEXPLAINED)
            && notes.lost() + 1 >= MOST_LOST);
  }

  static Notes after(Notes notes, Evidence evidence) {
    int lost = notes.lost();
    return switch (evidence) {
      case NONE -> notes;
      // It still counts once, so that a suspect beside it is not blamed.
      case ADVANCED -> notes.clearedOfSuspicion().withLost(1);
      case SHARED -> notes.withLost(lost < KEPT_APART ? lost + 1 : lost);
      case UNEXPLAINED -> notes.withLost(lost + 1);
      case ALONE -> notes.withLost(lost + 1).with(Mark.LOST_ALONE, lost >= SUSPECT);
    };
  }

  public static boolean isSuspect(JobRow row) {
    return row.notes().lost() >= SUSPECT;
  }

  /**
   * Whether a suspect that has just been claimed must wait for a job in the same process. It waits
   * for as long as it had existed when that job started: never for ever, but longer each time.
   */
  public static boolean mustWaitFor(JobRow suspect, JobRow running) {
    return suspect.notes().lost() >= KEPT_APART
        && running.notes().lost() > 0
        && suspect.started() - running.started() < running.started() - suspect.pushed();
  }

  /** A sentence to follow the reason why this job is not running, or else nothing. */
  public static String explain(StoreReader reader, JobRow row) {
    if (isSuspect(row) && !row.state().hasEnded()) {
      return " It is a suspect, since its worker was lost "
          + row.notes().lost()
          + " times in a row, so it starts with no other job"
          + (row.notes().lost() < KEPT_APART
              ? "."
              : ", and after those that have lost a worker too.");
    }
    return row.state() != JobState.READY
        ? ""
        : startingAlone(reader, row.queue())
            .map(
                suspect ->
                    " A worker process starts no other job for a few seconds, since job "
                        + suspect.id()
                        + " is a suspect: it may be what kills its workers.")
            .orElse("");
  }

  /** Nothing is claimed after such a suspect, so it is among the last of the running rows. */
  private static Optional<JobRow> startingAlone(StoreReader reader, String queue) {
    StoreReader.Snapshot snapshot = reader.snapshot(Set.of(JobState.RUNNING), WorkerKey.PREFIX);
    List<Long> serving =
        snapshot.keys().stream()
            .map(WorkerKey::of)
            .filter(worker -> worker.serves(queue))
            .map(WorkerKey::id)
            .toList();
    return snapshot.heads().stream()
        .flatMap(head -> reader.page(head.partition(), Cursor.LAST, true, 50).stream())
        .filter(row -> isSuspect(row) && serving.contains(row.worker()))
        .filter(row -> snapshot.now() - row.started() < Micros.of(WAIT.plus(ALONE)))
        .max(Comparator.comparingLong(JobRow::started));
  }
}
