package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.Log;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Spec;
import dev.siding.internal.store.Store;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
  private final Set<String> missingClasses = ConcurrentHashMap.newKeySet();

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
              last[0] = new Ledger(tx, this);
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

  /** Says so once for each class, since a deploy may bring thousands of such jobs. */
  void noteMissingClass(String type) {
    if (missingClasses.size() < 100 && missingClasses.add(type)) {
      Log.warn(
          "This process has no class "
              + type
              + ", so its jobs wait for a worker that has. If it was renamed, name its successor in"
              + " siding.aliases.");
    }
  }

  public Spec encode(Job job, JobOptions options) {
    return codec.encode(job, options);
  }

  public Job decode(Spec spec) {
    return codec.decode(spec);
  }

  /** Stores jobs, all or none. */
  public void push(List<Draft> drafts) {
    if (!(store instanceof SharedStore shared && append(shared, drafts))) {
      write(ledger -> insert(ledger, drafts));
    }
  }

  /** Stores jobs in the caller's transaction. */
  public void pushWithin(Connection transaction, List<Draft> drafts) {
    ((SharedStore) store).within(transaction, tx -> insert(new Ledger(tx, this), drafts));
  }

  private List<Row> insert(Ledger ledger, List<Draft> drafts) {
    List<Row> rows = rows(drafts, ledger.now);
    ledger.insert(rows);
    return rows;
  }

  private List<Row> rows(List<Draft> drafts, long now) {
    List<Row> rows = new ArrayList<>(drafts.size());
    for (Draft draft : drafts) {
      rows.add(draft.row(now, store));
    }
    return rows;
  }

  /** Jobs that need nothing read, not even the time, need no transaction either. */
  private boolean append(SharedStore shared, List<Draft> drafts) {
    return drafts.stream().allMatch(Draft::needsNoDecision) && shared.append(rows(drafts, 0));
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
              for (String queue : shares.keySet()) {
                if (!ledger.tx.mayHaveReady(queue)) {
                  emptied.add(queue);
                }
              }
              return store instanceof SharedStore && !claimed.isEmpty()
                  ? Pauses.withhold(ledger, store, claimed, shares.keySet())
                  : claimed;
            });
    emptied.forEach(agenda::emptied);
    List<Claim> claims = new ArrayList<>(rows.size());
    for (Row row : rows) {
      agenda.took(row.queue());
      claims.add(new Claim(row));
    }
    return claims;
  }

  /** Writes outcomes alone. */
  public void settle(List<Claim> ended) {
    write(
        ledger -> {
          new Settling(ledger, store).settle(ended);
          return ended;
        });
  }

  /** Tells the agenda what the store holds. Returns the store's time. */
  @CanIgnoreReturnValue
  public long survey(Agenda agenda) {
    Catalog.Survey survey = store.catalog().survey(WAITING_FOR_WORKERS, Pauses.PREFIX);
    agenda.reset(survey.heads(), Pauses.queuesIn(survey.keys()));
    return survey.now();
  }

  /**
   * Makes ready a bounded number of the jobs that have fallen due, and says if there were any.
   * Survey afterwards.
   */
  @CanIgnoreReturnValue
  public boolean promote(Agenda agenda) {
    return write(
        ledger -> {
          List<Row> due = new ArrayList<>();
          for (String queue : agenda.dueBy(ledger.now)) {
            for (Row row :
                ledger.tx.first(
                    new Line(JobState.SCHEDULED, queue), ledger.now, PROMOTED_AT_ONCE)) {
              due.add(row.waiting(row.due(), ledger.now, row.attempts(), row.notes()));
            }
          }
          ledger.apply(due);
          return !due.isEmpty();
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
    return new Handle(this, draft.id(), draft.spec(), true);
  }

  public JobHandle uncommittedHandle(Draft draft) {
    return new Handle(this, draft.id(), draft.spec(), false);
  }

  public Optional<JobHandle> find(String id) {
    return Ids.parse(id)
        .flatMap(look()::find)
        .map(row -> new Handle(this, row.id(), row.spec(), true));
  }
}
