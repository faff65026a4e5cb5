package dev.siding.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.QueuePartition;
import java.util.ArrayList;
import java.util.List;

/** Makes scheduled jobs ready when they fall due. */
public final class DueJobPromoter {
  private static final int MOST_PROMOTED = 2000;
  private static final int LEAST_SHARE = 50;

  private final JobRepository repository;
  private final ReadyQueues readyQueues;
  private final JobClaimer claimer;

  public DueJobPromoter(JobRepository repository, ReadyQueues readyQueues, JobClaimer claimer) {
    this.repository = repository;
    this.readyQueues = readyQueues;
    this.claimer = claimer;
  }

  /**
   * Promotes a bounded number of jobs, and says if there were any. Call {@link JobClaimer#refresh}
   * afterwards.
   */
  @CanIgnoreReturnValue
  public boolean promote() {
    return repository.write(this::promote);
  }

  private boolean promote(UnitOfWork unit) {
    List<JobRow> due = new ArrayList<>();
    List<String> queues = readyQueues.dueBy(unit.now());
    int share = Math.max(LEAST_SHARE, MOST_PROMOTED / Math.max(2, queues.size()));
    for (String queue : queues) {
      if (due.size() >= MOST_PROMOTED) {
        break;
      }
      List<JobRow> rows =
          unit.tx.lockFirst(
              new QueuePartition(JobState.SCHEDULED, queue), Cursor.FIRST, unit.now(), share);
      if (rows.isEmpty()) {
        readyQueues.foundNoneDue(queue, unit.now());
      }
      rows.stream()
          .takeWhile(unit::hasRoomFor)
          .forEach(row -> due.add(row.waiting(row.due(), unit.now(), row.attempts(), row.notes())));
    }
    unit.apply(due);
    return !due.isEmpty();
  }

  /** Promotes all that is due, for a caller that nobody competes with. */
  public void promoteAll() {
    while (readyQueues.nextDue() != Long.MAX_VALUE
        && readyQueues.nextDue() <= repository.reader().now()) {
      promote();
      claimer.refresh();
    }
  }

  /** Moves jobs that wait for a wall-clock time, after that clock has jumped. */
  public void followWallClock(List<JobRow> scheduled) {
    repository.run(
        unit ->
            unit.apply(
                scheduled.stream()
                    .filter(
                        row ->
                            row.claim() == 0
                                && row.at() == row.due()
                                && row.options().at().isPresent())
                    .map(
                        row ->
                            row.waiting(
                                Micros.dueAt(
                                    row.options().at().orElseThrow(),
                                    unit.now(),
                                    repository.wallOffset()),
                                unit.now(),
                                0,
                                row.notes()))
                    .toList()));
  }
}
