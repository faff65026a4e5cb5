package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.Log;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Spec;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreException;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Moves jobs through a store: in, to a worker, and on to what follows. It has no threads. */
public final class Engine {
  private static final int MOST_PROMOTED = 2000;
  private static final int LEAST_SHARE = 50;
  private static final int PATIENT_TRIES = 5;
  private static final int MOST_TRIES = 50;
  private static final Set<JobState> WAITING_FOR_WORKERS =
      EnumSet.of(JobState.SCHEDULED, JobState.READY);

  public final Runner runner;
  final Store store;
  final Codec codec;
  final Driver driver;
  public final ActivityLog activity = new ActivityLog(this);
  public final KeyWaits keyWaits = new KeyWaits();
  public final PendingWork pending = new PendingWork(this);

  /** Null for a shared store, which has {@link Pruning}. */
  final @Nullable MemoryHistory history;

  final Endings endings = new Endings();
  final AtomicLong closedBatches = new AtomicLong();
  final Upkeep upkeep = new Upkeep(this);
  private final Consumer<List<Key>> afterPending = this::handOverPending;
  private final AtomicLong ratedPushes = new AtomicLong();
  private final Set<String> missingClasses = ConcurrentHashMap.newKeySet();

  public Engine(Store store, Codec codec, Runner runner, Driver driver) {
    this.store = store;
    this.codec = codec;
    this.runner = runner;
    this.driver = driver;
    history = store instanceof MemoryStore memory ? new MemoryHistory(memory) : null;
  }

  /** One transaction, and then whatever it left pending. */
  @CanIgnoreReturnValue
  <T> T write(Function<Ledger, T> work) {
    return write(work, afterPending);
  }

  /** As {@link #write}, for a caller who is to see all that follows from the change. */
  @CanIgnoreReturnValue
  <T> T writeAndFinish(Function<Ledger, T> work) {
    return write(
        work,
        left -> {
          pending.finish(left);
          afterPending.accept(left);
        });
  }

  /** One transaction of the pending work itself. Returns what it left. */
  List<Key> writePiece(Consumer<Ledger> work) {
    List<Key> left = new ArrayList<>();
    write(
        ledger -> {
          work.accept(ledger);
          return true;
        },
        left::addAll);
    return left;
  }

  private void handOverPending(List<Key> left) {
    if (!driver.takesPendingWork()) {
      pending.finish(left);
    }
  }

  @CanIgnoreReturnValue
  private <T> T write(Function<Ledger, T> work, Consumer<List<Key>> ifWorkIsLeft) {
    Ledger[] last = new Ledger[1];
    for (int tries = 1; ; tries++) {
      boolean impatient = tries > PATIENT_TRIES;
      try {
        T result =
            store.write(
                tx -> {
                  last[0] = new Ledger(tx, this, last[0] == null ? null : last[0].wantedKeys);
                  last[0].impatient = impatient;
                  T decided = work.apply(last[0]);
                  last[0].followUp();
                  if (history != null) {
                    history.prune(last[0]);
                  }
                  return decided;
                });
        last[0].committed();
        if (!last[0].left.isEmpty()) {
          ifWorkIsLeft.accept(List.copyOf(last[0].left.values()));
        }
        return result;
      } catch (Contended e) {
        if (tries == MOST_TRIES) {
          throw new StoreException(
              StoreException.Kind.BUSY,
              "Another transaction keeps holding a job that this one must change.",
              null);
        }
        LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(tries * 1_000_000L));
      }
    }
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
    if (!(store instanceof SharedStore shared && append(shared, drafts, null))) {
      write(
          ledger -> {
            new Admission(ledger, false).admit(drafts);
            return drafts;
          });
    }
    for (Draft draft : drafts) {
      draft.committed = true;
      // Memory has no janitor, and a rate's key outlives its last job.
      if (draft.spec().coordinated
          && !(store instanceof SharedStore)
          && !draft.spec().options.rates().isEmpty()
          && ratedPushes.incrementAndGet() % 200 == 0) {
        upkeep.step();
      }
    }
    tellObserver(drafts);
  }

  private void tellObserver(List<Draft> stored) {
    Observer observer = runner.observer;
    if (observer != null) {
      for (Draft draft : stored) {
        if (draft.isJob() && draft.duplicateOf == null) {
          observer.pushed(draft.spec().options.queue(), draft.spec().type, 1);
        }
      }
    }
  }

  /** Stores jobs in the caller's transaction. */
  public void pushWithin(Connection transaction, List<Draft> drafts) {
    SharedStore shared = (SharedStore) store;
    if (!append(shared, drafts, transaction)) {
      shared.within(
          transaction,
          tx -> {
            Ledger ledger = new Ledger(tx, this, null);
            new Admission(ledger, true).admit(drafts);
            ledger.followUp();
            return drafts;
          });
    }
    tellObserver(drafts);
  }

  /** Jobs that need nothing read, not even the time, need no transaction either. */
  private boolean append(SharedStore shared, List<Draft> drafts, @Nullable Connection transaction) {
    return drafts.stream().allMatch(Draft::needsNoDecision)
        && shared.append(drafts.stream().map(draft -> draft.row(0, store)).toList(), transaction);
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
        settling(
            ended,
            ledger -> {
              ledger.followUp();
              emptied.clear();
              if (shares.isEmpty()) {
                return List.of();
              }
              List<Row> claimed = ledger.tx.claim(shares, worker);
              for (String queue : shares.keySet()) {
                // More jobs may pass a key as this one starts, or ends.
                if (!ledger.tx.mayHaveReady(queue) && !hasKeys(claimed)) {
                  emptied.add(queue);
                }
              }
              List<Row> kept =
                  store instanceof SharedStore && !claimed.isEmpty()
                      ? Pauses.withhold(ledger, claimed, shares.keySet())
                      : claimed;
              ledger.claimed(kept);
              return kept;
            });
    emptied.forEach(agenda::emptied);
    List<Claim> claims = new ArrayList<>(rows.size());
    for (Row row : rows) {
      agenda.took(row.queue());
      claims.add(new Claim(row));
    }
    return claims;
  }

  private static boolean hasKeys(List<Row> rows) {
    for (Row row : rows) {
      if (row.spec().coordinated && !Pass.of(row.options()).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Writes outcomes alone. */
  public void settle(List<Claim> ended) {
    settling(ended, ledger -> ended);
  }

  @CanIgnoreReturnValue
  private <T> T settling(List<Claim> ended, Function<Ledger, T> next) {
    try {
      return write(
          ledger -> {
            new Settling(ledger).settle(ended);
            return next.apply(ledger);
          });
    } catch (StoreException e) {
      // The next try passes over any row that is locked, so that one job holds up no others.
      ended.forEach(claim -> claim.metLock |= e.kind == StoreException.Kind.BUSY);
      throw e;
    }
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
          List<String> queues = agenda.dueBy(ledger.now);
          int share = Math.max(LEAST_SHARE, MOST_PROMOTED / Math.max(2, queues.size()));
          for (String queue : queues) {
            if (due.size() >= MOST_PROMOTED) {
              break;
            }
            List<Row> rows =
                ledger.tx.first(
                    new Line(JobState.SCHEDULED, queue), Place.FRONT, ledger.now, share);
            if (rows.isEmpty()) {
              agenda.foundNoneDue(queue, ledger.now);
            }
            rows.stream()
                .takeWhile(ledger::hasRoomFor)
                .forEach(
                    row ->
                        due.add(row.waiting(row.due(), ledger.now, row.attempts(), row.notes())));
          }
          ledger.apply(due);
          return !due.isEmpty();
        });
  }

  /** Makes ready all that has fallen due, for a caller that nobody competes with. */
  public void promoteAllDue(Agenda agenda) {
    while (agenda.nextDue() != Long.MAX_VALUE && agenda.nextDue() <= store.catalog().now()) {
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
                    .filter(
                        row ->
                            row.claim() == 0
                                && row.at() == row.due()
                                && row.options().at().isPresent())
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
    return new Handle(this, draft);
  }

  public Optional<Batch> findBatch(String id) {
    return Ids.parse(id)
        .map(parsed -> new BatchHandle(this, parsed.toString()))
        .filter(batch -> batch.read().isPresent())
        .map(Batch.class::cast);
  }

  /** Claims one ready job out of turn, for a queue that runs each as it is pushed. */
  public Optional<Claim> seize(long id, Agenda agenda) {
    return write(
        ledger ->
            ledger
                .lock(id)
                .filter(row -> row.state() == JobState.READY)
                .map(
                    row -> {
                      Row claimed = row.claimed(0, ledger.now);
                      ledger.write(List.of(claimed));
                      agenda.took(row.queue());
                      return new Claim(claimed);
                    }));
  }

  /** Whoever is told that a push with an unknown outcome is absent will push it again. */
  private Optional<Row> findOnceCommitted(long id) {
    if (!(store instanceof SharedStore shared)
        || !Tombstones.read(store.catalog()::findKeys, List.of(id)).isEmpty()) {
      return Optional.empty();
    }
    shared.awaitPush(id);
    return store.catalog().find(id);
  }

  public Optional<JobHandle> find(String id) {
    return Ids.parse(id)
        .flatMap(parsed -> look().find(parsed).or(() -> findOnceCommitted(parsed)))
        .map(
            row -> {
              Draft found = new Draft(row.id(), row.spec());
              found.committed = true;
              return new Handle(this, found);
            });
  }
}
