package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.admin.EngineHandle;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.coordination.batches.BatchHandle;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.enqueue.JobInserter;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.ActivityLog;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.Observer;
import dev.siding.internal.lifecycle.CompletionWaiters;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.KeyWaits;
import dev.siding.internal.lifecycle.LockConflict;
import dev.siding.internal.lifecycle.OutcomeWriter;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.maintenance.MemoryHistory;
import dev.siding.internal.maintenance.OrphanKeyCleaner;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.support.Log;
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

  public final ExecutionConfig config;
  public final Store store;
  public final Codec codec;
  public final DispatcherHooks hooks;
  public final ActivityLog activity = new ActivityLog(this);
  public final KeyWaits keyWaits = new KeyWaits();
  public final PendingWork pending = new PendingWork(this);

  /** Null for a shared store, which has {@code JobPruner}. */
  public final @Nullable MemoryHistory history;

  public final CompletionWaiters endings = new CompletionWaiters();
  public final AtomicLong closedBatches = new AtomicLong();
  public final OrphanKeyCleaner upkeep = new OrphanKeyCleaner(this);
  private final Consumer<List<KeyRecord>> afterPending = this::handOverPending;
  private final AtomicLong ratedPushes = new AtomicLong();
  private final Set<String> missingClasses = ConcurrentHashMap.newKeySet();

  public Engine(Store store, Codec codec, ExecutionConfig config, DispatcherHooks hooks) {
    this.store = store;
    this.codec = codec;
    this.config = config;
    this.hooks = hooks;
    history = store instanceof MemoryStore memory ? new MemoryHistory(memory) : null;
  }

  /** One transaction, and then whatever it left pending. */
  @CanIgnoreReturnValue
  public <T> T write(Function<UnitOfWork, T> work) {
    return write(work, afterPending);
  }

  /** As {@link #write}, for a caller who is to see all that follows from the change. */
  @CanIgnoreReturnValue
  public <T> T writeAndFinish(Function<UnitOfWork, T> work) {
    return write(
        work,
        left -> {
          pending.finish(left);
          afterPending.accept(left);
        });
  }

  /** One transaction of the pending work itself. Returns what it left. */
  public List<KeyRecord> writePiece(Consumer<UnitOfWork> work) {
    List<KeyRecord> left = new ArrayList<>();
    write(
        unit -> {
          work.accept(unit);
          return true;
        },
        left::addAll);
    return left;
  }

  private void handOverPending(List<KeyRecord> left) {
    if (!hooks.takesPendingWork()) {
      pending.finish(left);
    }
  }

  @CanIgnoreReturnValue
  private <T> T write(Function<UnitOfWork, T> work, Consumer<List<KeyRecord>> ifWorkIsLeft) {
    UnitOfWork[] last = new UnitOfWork[1];
    for (int tries = 1; ; tries++) {
      boolean impatient = tries > PATIENT_TRIES;
      try {
        T result =
            store.write(
                tx -> {
                  last[0] = new UnitOfWork(tx, this, last[0] == null ? null : last[0].wantedKeys);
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
      } catch (LockConflict e) {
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
  public StoreReader look() {
    hooks.beforeRead();
    return store.reader();
  }

  /** Says so once for each class, since a deploy may bring thousands of such jobs. */
  public void noteMissingClass(String type) {
    if (missingClasses.size() < 100 && missingClasses.add(type)) {
      Log.warn(
          "This process has no class "
              + type
              + ", so its jobs wait for a worker that has. If it was renamed, name its successor in"
              + " siding.aliases.");
    }
  }

  public JobSpec encode(Job job, JobOptions options) {
    return codec.encode(job, options);
  }

  public Job decode(JobSpec spec) {
    return codec.decode(spec);
  }

  /** Stores jobs, all or none. */
  public void push(List<NewJob> newJobs) {
    if (!(store instanceof SharedStore shared && append(shared, newJobs, null))) {
      write(
          unit -> {
            new JobInserter(unit, false).insert(newJobs);
            return newJobs;
          });
    }
    for (NewJob newJob : newJobs) {
      newJob.committed = true;
      // Memory has no janitor, and a rate's key outlives its last job.
      if (newJob.spec().coordinated
          && !(store instanceof SharedStore)
          && !newJob.spec().options.rates().isEmpty()
          && ratedPushes.incrementAndGet() % 200 == 0) {
        upkeep.step();
      }
    }
    tellObserver(newJobs);
  }

  private void tellObserver(List<NewJob> stored) {
    Observer observer = config.observer;
    if (observer != null) {
      for (NewJob newJob : stored) {
        if (newJob.isJob() && newJob.duplicateOf == null) {
          observer.pushed(newJob.spec().options.queue(), newJob.spec().type, 1);
        }
      }
    }
  }

  /** Stores jobs in the caller's transaction. */
  public void pushWithin(Connection transaction, List<NewJob> newJobs) {
    SharedStore shared = (SharedStore) store;
    if (!append(shared, newJobs, transaction)) {
      shared.within(
          transaction,
          tx -> {
            UnitOfWork unit = new UnitOfWork(tx, this, null);
            new JobInserter(unit, true).insert(newJobs);
            unit.followUp();
            return newJobs;
          });
    }
    tellObserver(newJobs);
  }

  /** Jobs that need nothing read, not even the time, need no transaction either. */
  private boolean append(
      SharedStore shared, List<NewJob> newJobs, @Nullable Connection transaction) {
    return newJobs.stream().allMatch(NewJob::needsNoDecision)
        && shared.append(
            newJobs.stream().map(newJob -> newJob.row(0, store)).toList(), transaction);
  }

  /** Stores rows for jobs that began their life outside the store. */
  public void adopt(List<JobRow> rows) {
    write(
        unit -> {
          unit.insert(rows);
          return rows;
        });
  }

  /**
   * Writes the outcomes of some claims and makes the next ones, in one transaction.
   *
   * @param shares how many jobs to claim from each named queue
   */
  public List<ClaimedJob> completeAndClaim(
      List<ClaimedJob> ended, Map<String, Integer> shares, long worker, ReadyQueues readyQueues) {
    List<String> emptied = new ArrayList<>();
    List<JobRow> rows =
        settling(
            ended,
            unit -> {
              unit.followUp();
              emptied.clear();
              if (shares.isEmpty()) {
                return List.of();
              }
              List<JobRow> claimed = unit.tx.claim(shares, worker);
              for (String queue : shares.keySet()) {
                // More jobs may pass a key as this one starts, or ends.
                if (!unit.tx.mayHaveReady(queue) && !hasKeys(claimed)) {
                  emptied.add(queue);
                }
              }
              List<JobRow> kept =
                  store instanceof SharedStore && !claimed.isEmpty()
                      ? QueuePauses.withhold(unit, claimed, shares.keySet())
                      : claimed;
              unit.claimed(kept);
              return kept;
            });
    emptied.forEach(readyQueues::emptied);
    List<ClaimedJob> claims = new ArrayList<>(rows.size());
    for (JobRow row : rows) {
      readyQueues.claimed(row.queue());
      claims.add(new ClaimedJob(row));
    }
    return claims;
  }

  private static boolean hasKeys(List<JobRow> rows) {
    for (JobRow row : rows) {
      if (row.spec().coordinated && !Limit.of(row.options()).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  /** Writes outcomes alone. */
  public void settle(List<ClaimedJob> ended) {
    settling(ended, unit -> ended);
  }

  @CanIgnoreReturnValue
  private <T> T settling(List<ClaimedJob> ended, Function<UnitOfWork, T> next) {
    try {
      return write(
          unit -> {
            new OutcomeWriter(unit).settle(ended);
            return next.apply(unit);
          });
    } catch (StoreException e) {
      // The next try passes over any row that is locked, so that one job holds up no others.
      ended.forEach(claim -> claim.metLock |= e.kind == StoreException.Kind.BUSY);
      throw e;
    }
  }

  /** Tells the agenda what the store holds. Returns the store's time. */
  @CanIgnoreReturnValue
  public long survey(ReadyQueues readyQueues) {
    StoreReader.Snapshot snapshot =
        store.reader().snapshot(WAITING_FOR_WORKERS, QueuePauses.PREFIX);
    readyQueues.reset(snapshot.heads(), QueuePauses.queuesIn(snapshot.keys()));
    return snapshot.now();
  }

  /**
   * Makes ready a bounded number of the jobs that have fallen due, and says if there were any.
   * Survey afterwards.
   */
  @CanIgnoreReturnValue
  public boolean promote(ReadyQueues readyQueues) {
    return write(
        unit -> {
          List<JobRow> due = new ArrayList<>();
          List<String> queues = readyQueues.dueBy(unit.now);
          int share = Math.max(LEAST_SHARE, MOST_PROMOTED / Math.max(2, queues.size()));
          for (String queue : queues) {
            if (due.size() >= MOST_PROMOTED) {
              break;
            }
            List<JobRow> rows =
                unit.tx.lockFirst(
                    new QueuePartition(JobState.SCHEDULED, queue), Cursor.FIRST, unit.now, share);
            if (rows.isEmpty()) {
              readyQueues.foundNoneDue(queue, unit.now);
            }
            rows.stream()
                .takeWhile(unit::hasRoomFor)
                .forEach(
                    row -> due.add(row.waiting(row.due(), unit.now, row.attempts(), row.notes())));
          }
          unit.apply(due);
          return !due.isEmpty();
        });
  }

  /** Makes ready all that has fallen due, for a caller that nobody competes with. */
  public void promoteAllDue(ReadyQueues readyQueues) {
    while (readyQueues.nextDue() != Long.MAX_VALUE
        && readyQueues.nextDue() <= store.reader().now()) {
      promote(readyQueues);
      survey(readyQueues);
    }
  }

  /** Moves jobs that wait for a wall-clock time, after that clock has jumped. */
  public void followWallClock(List<JobRow> scheduled) {
    write(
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
                                NewJob.dueAt(row.options().at().orElseThrow(), unit.now, store),
                                unit.now,
                                0,
                                row.notes()))
                    .toList()));
  }

  public JobHandle handle(NewJob newJob) {
    return new EngineHandle(this, newJob);
  }

  public Optional<Batch> findBatch(String id) {
    return Ids.parse(id)
        .map(parsed -> new BatchHandle(this, parsed.toString()))
        .filter(batch -> batch.read().isPresent())
        .map(Batch.class::cast);
  }

  /** Claims one ready job out of turn, for a queue that runs each as it is pushed. */
  public Optional<ClaimedJob> seize(long id, ReadyQueues readyQueues) {
    return write(
        unit ->
            unit.lock(id)
                .filter(row -> row.state() == JobState.READY)
                .map(
                    row -> {
                      JobRow claimed = row.claimed(0, unit.now);
                      unit.write(List.of(claimed));
                      readyQueues.claimed(row.queue());
                      return new ClaimedJob(claimed);
                    }));
  }

  /** Whoever is told that a push with an unknown outcome is absent will push it again. */
  private Optional<JobRow> findOnceCommitted(long id) {
    if (!(store instanceof SharedStore shared)
        || !Tombstones.read(store.reader()::findKeys, List.of(id)).isEmpty()) {
      return Optional.empty();
    }
    shared.awaitPush(id);
    return store.reader().find(id);
  }

  public Optional<JobHandle> find(String id) {
    return Ids.parse(id)
        .flatMap(parsed -> look().find(parsed).or(() -> findOnceCommitted(parsed)))
        .map(
            row -> {
              NewJob found = new NewJob(row.id(), row.spec());
              found.committed = true;
              return new EngineHandle(this, found);
            });
  }
}
