package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Spec;
import dev.siding.internal.store.Store;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Moves jobs through a store: in, to a worker, and on to what follows. It has no threads. */
public final class Engine {
  private static final int PROMOTED_AT_ONCE = 1000;
  private static final Set<JobState> WAITING_FOR_WORKERS =
      EnumSet.of(JobState.SCHEDULED, JobState.READY);

  public final Runner runner;
  final Store store;
  final Codec codec;
  final Driver driver;
  final Endings endings = new Endings();

  public Engine(Store store, Codec codec, Runner runner, Driver driver) {
    this.store = store;
    this.codec = codec;
    this.runner = runner;
    this.driver = driver;
  }

  @CanIgnoreReturnValue
  <T> T write(Function<Ledger, T> work) {
    Ledger[] last = new Ledger[1];
    T result =
        store.write(
            tx -> {
              last[0] = new Ledger(tx, endings);
              return work.apply(last[0]);
            });
    last[0].committed();
    return result;
  }

  /** The store's reads, with every job in sight. */
  Catalog look() {
    driver.beforeLook();
    return store.catalog();
  }

  public Spec encode(Job job, JobOptions options) {
    return codec.encode(job, options);
  }

  public Job decode(Spec spec) {
    return codec.decode(spec);
  }

  /** Stores jobs, all or none. */
  public void push(List<Draft> drafts) {
    write(
        ledger -> {
          List<Row> rows = new ArrayList<>(drafts.size());
          for (Draft draft : drafts) {
            rows.add(draft.row(ledger.now, store));
          }
          ledger.insert(rows);
          return rows;
        });
  }

  /** Stores rows for jobs that began their life outside the store. */
  public void adopt(List<Row> rows) {
    write(
        ledger -> {
          ledger.insert(rows);
          return rows;
        });
  }

  /**
   * Writes the outcomes of some claims and makes the next ones, in one transaction.
   *
   * @param shares how many jobs to claim from each named queue
   */
  public List<Claim> exchange(
      List<Claim> ended, Map<String, Integer> shares, long worker, Agenda agenda) {
    List<String> emptied = new ArrayList<>();
    List<Row> rows =
        write(
            ledger -> {
              new Settling(ledger, store).settle(ended);
              emptied.clear();
              if (shares.isEmpty()) {
                return List.of();
              }
              List<Row> claimed = ledger.tx.claim(shares, worker);
              shares.forEach(
                  (queue, share) -> {
                    if (count(claimed, queue) < share || !ledger.tx.mayHaveReady(queue)) {
                      emptied.add(queue);
                    }
                  });
              return claimed;
            });
    emptied.forEach(agenda::emptied);
    List<Claim> claims = new ArrayList<>(rows.size());
    for (Row row : rows) {
      agenda.took(row.queue());
      claims.add(new Claim(row));
    }
    return claims;
  }

  private static int count(List<Row> rows, String queue) {
    int count = 0;
    for (Row row : rows) {
      count += row.queue().equals(queue) ? 1 : 0;
    }
    return count;
  }

  /** Tells the agenda what the store holds. Returns the store's time. */
  @CanIgnoreReturnValue
  public long survey(Agenda agenda) {
    Catalog.Survey survey = store.catalog().survey(WAITING_FOR_WORKERS, Pauses.PREFIX);
    agenda.reset(survey.heads(), Pauses.queuesIn(survey.keys()));
    return survey.now();
  }

  /** Makes ready a bounded number of the jobs that have fallen due. Survey afterwards. */
  public void promote(Agenda agenda) {
    write(
        ledger -> {
          List<Row> due = new ArrayList<>();
          for (String queue : agenda.dueBy(ledger.now)) {
            for (Row row :
                ledger.tx.first(
                    new Line(JobState.SCHEDULED, queue), ledger.now, PROMOTED_AT_ONCE)) {
              due.add(row.waiting(row.due(), ledger.now, row.attempts(), row.notes()));
            }
          }
          return ledger.apply(due);
        });
  }

  /** Makes ready all that has fallen due, for a caller that nobody competes with. */
  public void promoteAllDue(Agenda agenda) {
    while (agenda.nextDue() != Long.MAX_VALUE && agenda.nextDue() <= write(ledger -> ledger.now)) {
      promote(agenda);
      survey(agenda);
    }
  }

  /** Moves jobs that wait for a wall-clock time, after that clock has jumped. */
  public void followWallClock(List<Row> scheduled) {
    write(
        ledger ->
            ledger.apply(
                scheduled.stream()
                    .filter(row -> row.started() == 0 && row.options().at().isPresent())
                    .map(
                        row ->
                            row.waiting(
                                Draft.dueAt(row.options().at().orElseThrow(), ledger.now, store),
                                ledger.now,
                                0,
                                row.notes()))
                    .toList()));
  }

  public JobHandle handle(Draft draft) {
    return new Handle(this, draft.id(), draft.spec());
  }

  public Optional<JobHandle> find(String id) {
    return Ids.parse(id).flatMap(look()::find).map(row -> new Handle(this, row.id(), row.spec()));
  }
}
