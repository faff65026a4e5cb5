package dev.siding.internal.execution;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.QueueException;
import dev.siding.internal.coordination.batches.BatchHandle;
import dev.siding.internal.lifecycle.JobRecords;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.support.Refusal;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Validation;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;

/**
 * What a running job writes of itself: its steps, its cursor, its progress, its result and its
 * success.
 */
public final class RunningJobWriter {

  private static final int LONGEST_TEXT = 16_384;
  private static final int MOST_STEPS = 1000;

  private final JobRepository repository;
  private final ExecutionConfig config;
  private final ClaimedJob claim;
  private final Set<String> stepsSeen = new HashSet<>();
  private String step = "";
  private boolean progressShown;
  private long progressWritten;
  private boolean exactlyOnce;

  RunningJobWriter(JobRepository repository, ExecutionConfig config, ClaimedJob claim) {
    this.config = config;
    this.repository = repository;
    this.claim = claim;
  }

  private SavedState saved() {
    return claim.saved(repository.reader());
  }

  void step(String name, Job work) throws Exception {
    Validation.name(name, "A step's name");
    checkState(
        step.isEmpty(),
        "The step \"%s\" is inside the step \"%s\". Steps follow one another.",
        name,
        step);
    checkState(
        stepsSeen.add(name),
        "The job has two steps named \"%s\", and the second would never run.",
        name);
    checkState(
        stepsSeen.size() <= MOST_STEPS,
        "A job has at most %s steps. Use a cursor for more.",
        MOST_STEPS);
    if (saved().step(name).filter(JobRecords::isDone).isPresent()) {
      return;
    }
    step = name;

    try {
      work.run();
    } finally {
      step = "";
    }
    saved().saveStep(JobRecords.stepDone(claim.row.id(), name));
    checkpoint();
  }

  Optional<String> cursor() {
    return saved().step(step).flatMap(JobRecords::cursorOf);
  }

  void checkpoint(String cursor) {
    saved().saveStep(JobRecords.cursor(claim.row.id(), step, small(cursor, "A cursor")));
    checkpoint();
  }

  /** A safe place to stop, so a job that is wanted elsewhere stops here. */
  private void checkpoint() {
    write();
    if (config.stopsAtCheckpoints || (config.closing && repository.policy.shared())) {
      claim.leave();
      throw new CancellationException(
          "The job stops at this checkpoint, and goes on from it later. Let this exception pass.");
    }
  }

  void progress(long done, long total) {
    checkArgument(
        done >= 0 && done <= total,
        "Progress must be from 0 to its total of %s, but is %s.",
        total,
        done);
    saved().save(JobRecords.progress(claim.row.id(), done, total));
    if (claim.usedTransaction) {
      // A write would wait for the job's own transaction.
      return;
    }
    if (!progressShown
        || SystemClock.nanos() - progressWritten
            >= repository.policy.progressInterval().toNanos()) {
      try {
        write();
      } catch (QueueException | CancellationException e) {
        // Progress is for show, and goes with the next write.
      }
      progressShown = true;
      progressWritten = SystemClock.nanos();
    }
  }

  void result(String result) {
    saved().saveResult(small(result, "A result"));
  }

  private static String small(String text, String what) {
    checkArgument(
        requireNonNull(text, what).length() <= LONGEST_TEXT,
        "%s must have at most %s characters, not %s.",
        what,
        LONGEST_TEXT,
        text.length());

    return text;
  }

  /**
   * Locks the row and leaves it as it is, so that it conflicts with no transaction of the job's.
   */
  private void write() {
    List<JobRecord> records = saved().unwritten();
    boolean held =
        repository.write(
            unit -> {
              Optional<JobRow> row = lockIfHeld(unit.tx);
              row.ifPresent(any -> unit.tx.putRecords(records));
              return row.isPresent();
            });
    if (!held) {
      claim.see(repository.reader().find(claim.row.id()));
      throw new CancellationException(noLongerHeld());
    }
    saved().written(records);
  }

  /**
   * Only marks the row. Whoever ends the claim sees the mark, so the job keeps its claim and its
   * keys until its thread returns, and its transaction locks nothing but its own row.
   */
  void succeedWithin(Connection transaction) {
    requireNonNull(transaction, "transaction");
    if (!repository.policy.acceptsTransactions()) {
      throw Refusal.of(config.queue, "succeedWithin(connection)");
    }
    exactlyOnce = true;
    if (repository.policy.shared()) {
      claim.usedTransaction = true;
      if (!repository.store.within(transaction, this::markCommitted)) {
        throw new QueueException(noLongerHeld() + " Roll the transaction back.");
      }
    }
  }

  private boolean markCommitted(Transaction tx) {
    return lockIfHeld(tx)
        .map(row -> row.noting(saved().succeeded(row.notes()).with(Notes.Mark.COMMITTED, true)))
        .filter(row -> tx.apply(List.of(row)).isEmpty())
        .isPresent();
  }

  /** Empty if the claim no longer holds the row, or the job has been cancelled. */
  private Optional<JobRow> lockIfHeld(Transaction tx) {
    return tx.rows(List.of(claim.row.id()), RowLock.WAIT).stream()
        .filter(row -> row.isClaimedAs(claim.row) && !row.notes().has(Notes.Mark.CANCELLING))
        .findFirst();
  }

  private String noLongerHeld() {
    return "Job "
        + claim.row.id()
        + " was cancelled, or given to another worker after this one fell silent.";
  }

  boolean isExactlyOnce() {
    return exactlyOnce;
  }

  boolean hasCommitted() {
    try {
      return claim.usedTransaction
          && repository
              .reader()
              .find(claim.row.id())
              .filter(row -> row.isClaimedAs(claim.row) && row.notes().has(Notes.Mark.COMMITTED))
              .isPresent();
    } catch (StoreException e) {
      // The mark still wins when the outcome is written.
      return false;
    }
  }

  void startOver() {
    stepsSeen.clear();
  }

  Optional<Batch> batch() {
    return claim.row.options().batch().map(id -> new BatchHandle(repository, id));
  }
}
