package dev.siding.internal.dispatch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.OutcomeWriter;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Claims ready jobs for this process's workers. The store's half of a claim is {@link
 * Transaction#claim}.
 */
public final class JobClaimer {
  private static final Set<JobState> WAITING_FOR_WORKERS =
      EnumSet.of(JobState.SCHEDULED, JobState.READY);

  private final JobRepository repository;
  private final OutcomeWriter outcomes;
  private final ReadyQueues readyQueues;

  public JobClaimer(JobRepository repository, OutcomeWriter outcomes, ReadyQueues readyQueues) {
    this.repository = repository;
    this.outcomes = outcomes;
    this.readyQueues = readyQueues;
  }

  /**
   * Writes the outcomes of some claims and makes the next ones, in one transaction. A second spends
   * the permits of claimed jobs that have rates. If either fails, call {@link #refresh}.
   *
   * @param shares how many jobs to claim from each named queue
   */
  @CanIgnoreReturnValue
  public List<ClaimedJob> completeAndClaim(
      List<ClaimedJob> ended, Map<String, Integer> shares, long worker) {

    List<JobRow> rows =
        outcomes.write(
            ended,
            unit -> {
              unit.followUp();

              return shares.isEmpty() ? List.of() : claim(unit, shares, worker);
            });

    if (anyHasRates(rows)) {
      // A store may commit with the claim, so nothing can follow it in the same transaction.
      repository.run(
          unit -> rows.stream().filter(JobRow::hasRates).forEach(unit.coordinator()::changed));
    }
    return register(rows);
  }

  private List<JobRow> claim(UnitOfWork unit, Map<String, Integer> shares, long worker) {
    List<JobRow> claimed = unit.tx.claim(shares, worker);
    for (String queue : shares.keySet()) {
      if (!unit.tx.mayHaveReady(queue)) {
        readyQueues.emptied(queue);
        unit.retractReady(queue);
      }
    }

    return claimed;
  }

  private static boolean anyHasRates(List<JobRow> rows) {
    for (JobRow row : rows) {
      if (row.hasRates()) {
        return true;
      }
    }
    return false;
  }

  /** Claims one ready job out of turn, for a queue that runs each as it is pushed. */
  public Optional<ClaimedJob> claimNow(long id) {
    List<JobRow> rows =
        repository.write(
            unit -> {
              List<JobRow> claimed =
                  unit.tx.rows(List.of(id), RowLock.WAIT).stream()
                      .filter(row -> row.state() == JobState.READY)
                      .map(row -> row.claimed(0, unit.now()))
                      .toList();
              unit.write(claimed);
              return claimed;
            });
    return register(rows).stream().findFirst();
  }

  private List<ClaimedJob> register(List<JobRow> rows) {
    List<ClaimedJob> claims = new ArrayList<>(rows.size());
    for (JobRow row : rows) {
      readyQueues.claimed(row.queue());
      claims.add(new ClaimedJob(row));
    }
    return claims;
  }

  /** Reads which queues have ready and scheduled jobs. Returns the store's time. */
  @CanIgnoreReturnValue
  public long refresh() {
    StoreReader.Snapshot snapshot =
        repository.reader().snapshot(WAITING_FOR_WORKERS, QueuePauses.PREFIX);
    readyQueues.reset(snapshot.heads(), QueuePauses.queuesIn(snapshot.keys()));
    return snapshot.now();
  }
}
