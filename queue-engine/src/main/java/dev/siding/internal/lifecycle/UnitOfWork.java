package dev.siding.internal.lifecycle;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The changes that one transaction makes to jobs. Every change of state passes through here, and
 * those of jobs that have keys, dependents or a batch are followed up by a {@link Coordinator}.
 */
public final class UnitOfWork {
  /** The keys that stand for deferred work start so. */
  public static final String DEFERRED = "pending/";

  public final Transaction tx;

  public final JobRepository repository;

  /** Whether the work has met a lock so often that it should defer what it cannot do. */
  public final boolean defersWhenLocked;

  /** How many more dependents this transaction may release or cancel, and how many levels deep. */
  public int dependentsLeft = 2000;

  public int levelsLeft = 25;

  /** Runs once this transaction has committed. */
  public @Nullable Runnable afterCommit;

  /**
   * Keys that this work has asked for, in this run and in those that met a {@link LockConflict}.
   */
  private @Nullable Set<String> wantedKeys;

  private long bytesLeft = 8 << 20;
  private boolean holdsKeys;
  private @Nullable Map<String, KeyRecord> deferred;
  private @Nullable Notifications notifications;
  private @Nullable RecordWriter records;
  private @Nullable Coordinator coordinator;
  private @Nullable List<Long> ended;

  UnitOfWork(
      Transaction tx,
      JobRepository repository,
      @Nullable UnitOfWork earlierRun,
      boolean defersWhenLocked) {
    this.tx = tx;

    this.repository = repository;
    this.wantedKeys = earlierRun == null ? null : earlierRun.wantedKeys;

    this.defersWhenLocked = defersWhenLocked;
  }

  /** Asked for as late as can be, so that a store can send it with the first read. */
  public long now() {
    return tx.now();
  }

  /** As {@link #now}, by the wall clock. */
  public long wallNow() {
    return now() + repository.wallOffset();
  }

  /** The ids of those of these jobs whose rows exist and pass the test. Locks nothing. */
  public Set<Long> idsWhere(Collection<Long> ids, Predicate<JobRow> test) {
    return tx.rows(ids, RowLock.NONE).stream()
        .filter(test)
        .map(JobRow::id)
        .collect(Collectors.toSet());
  }

  /** Counts a row that is to be changed. False once the transaction has changed enough bytes. */
  public boolean hasRoomFor(JobRow row) {
    boolean room = bytesLeft > 0;
    bytesLeft -= row.spec().unreadBytes;
    return room;
  }

  /** By each list's name, up to so many entries that come after the one given. */
  public Map<String, List<ListEntry>> entries(Collection<ListEntry> after, int limit) {
    return after.isEmpty()
        ? Map.of()
        : tx.entries(Maps.toMap(after, any -> limit)).stream()
            .collect(Collectors.groupingBy(ListEntry::name));
  }

  /** Those of these lists that are not empty. */
  public Set<String> listsInUse(Collection<String> names) {
    return entries(names.stream().map(ListEntry::start).toList(), 1).keySet();
  }

  /** Takes the records that go with the rows of the next {@link #apply} or {@link #write}. */
  public RecordWriter records() {
    if (records == null) {
      records = new RecordWriter(this);
    }
    return records;
  }

  /** Stores rows as they are. */
  public void insert(List<JobRow> rows) {
    tx.insert(rows);
    written(rows);
  }

  /** Returns the ids of the rows that had moved on since they were read. */
  @CanIgnoreReturnValue
  public List<Long> apply(List<JobRow> rows) {
    List<Long> stale = write(rows);
    Set<Long> skipped = stale.isEmpty() ? Set.of() : Set.copyOf(stale);
    for (JobRow row : rows) {
      if (row.isCoordinated() && row.state() != JobState.RUNNING && !skipped.contains(row.id())) {
        coordinator().changed(row);
      }
    }
    return stale;
  }

  /** As {@link #apply}, for changes that need no following up. */
  @CanIgnoreReturnValue
  public List<Long> write(List<JobRow> rows) {
    if (rows.isEmpty()) {
      return List.of();
    }
    List<Long> stale = tx.apply(rows);
    if (records != null) {
      records.write(stale);
      records = null;
    }
    written(rows);
    return stale;
  }

  /** Gives back the permits that a claim spent, if it ends with its job not started. */
  public void refundPermits(JobRow claimed) {
    if (claimed.hasRates()) {
      coordinator().refund(claimed);
    }
  }

  /** Removes locked rows that have ended, and all that names them. */
  public void delete(List<JobRow> rows) {
    tx.delete(rows);
    repository.history.deleted(this, rows);
    if (rows.stream().anyMatch(JobRow::isCoordinated)) {
      coordinator().deleted(rows);
    }
  }

  /** Only a transaction's first call waits, so two can never wait for each other's keys. */
  @CanIgnoreReturnValue
  public Map<String, KeyRecord> lockKeys(Collection<String> names) {
    if (wantedKeys == null) {
      wantedKeys = new HashSet<>();
    }
    wantedKeys.addAll(names);
    Optional<List<KeyRecord>> keys = tx.lockKeys(holdsKeys ? names : wantedKeys, !holdsKeys);
    holdsKeys = true;
    return Maps.uniqueIndex(keys.orElseThrow(LockConflict::new), KeyRecord::name);
  }

  /** Whether {@link #lock} may still be called. */
  public boolean hasLockedNoKey() {
    return !holdsKeys;
  }

  /** As {@link Transaction#lock}, in place of the first {@link #lockKeys}. */
  public Transaction.Locked lock(Collection<Long> ids, Map<String, Integer> keys) {
    Map<String, Integer> all = new HashMap<>(keys);
    if (wantedKeys != null) {
      wantedKeys.forEach(name -> all.putIfAbsent(name, 0));
    }
    wantedKeys = new HashSet<>(all.keySet());
    holdsKeys = true;
    return tx.lock(ids, all);
  }

  /** Leaves work for later transactions: by its name, how far each piece has come. */
  public void defer(Map<String, Long> pieces) {
    if (!pieces.isEmpty()) {
      Map<String, KeyRecord> keys = new TreeMap<>();
      pieces.forEach(
          (name, position) -> keys.put(name, new KeyRecord(DEFERRED + name, position, 0, "")));
      tx.putKeys(List.copyOf(keys.values()));
      if (deferred == null) {
        deferred = new LinkedHashMap<>();
      }
      deferred.putAll(keys);
    }
  }

  public Coordinator coordinator() {
    if (coordinator == null) {
      coordinator = repository.coordinators.apply(this);
    }
    return coordinator;
  }

  /** Writes all that follows from the changes so far. */
  public void followUp() {
    Coordinator pending = coordinator;
    coordinator = null;
    if (pending != null) {
      pending.run();
    }
  }

  /** Tells every process that this queue has a job, due then. */
  public void announce(String queue, long due) {
    listener().onJobAvailable(queue, due);
  }

  /** Takes back the announcement of ready jobs in a queue whose last this transaction claimed. */
  public void retractReady(String queue) {
    if (notifications != null) {
      notifications.retractReady(queue);
    }
  }

  /** Tells every process to read the store again. */
  public void announceChange() {
    listener().onChange();
  }

  /**
   * Memory's listener is told at once, under the lock that guards both. Others after the commit.
   */
  private Store.Listener listener() {
    if (!repository.policy.shared()) {
      return repository.listener();
    }
    if (notifications == null) {
      notifications = new Notifications();
    }
    return notifications;
  }

  private void written(List<JobRow> rows) {
    for (JobRow row : rows) {
      if (row.state() == JobState.READY) {
        announce(row.queue(), Store.NOW);
      } else if (row.state() == JobState.SCHEDULED) {
        announce(row.queue(), Math.max(Store.NOW + 1, row.at()));
      } else if (row.state().hasEnded()) {
        repository.history.ended(row);
        if (repository.completions.isAnyAwaited()) {
          if (ended == null) {
            ended = new ArrayList<>();
          }
          ended.add(row.id());
        }
      }
    }
  }

  <T> T complete(Function<UnitOfWork, T> work) {
    T result = work.apply(this);
    followUp();
    repository.history.beforeCommit(this);
    return result;
  }

  void committed(Consumer<List<KeyRecord>> ifDeferred) {
    if (notifications != null) {
      notifications.replay(repository.listener());
    }
    if (afterCommit != null) {
      afterCommit.run();
    }
    if (ended != null) {
      ended.forEach(repository.completions::wake);
    }
    if (deferred != null) {
      ifDeferred.accept(List.copyOf(deferred.values()));
    }
  }
}
