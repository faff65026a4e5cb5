package dev.siding.internal.lifecycle;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The changes that one transaction makes to jobs. Every change of state passes through here, and
 * those of jobs that have keys, dependents or a batch are followed up by {@link Coordination}.
 */
public final class UnitOfWork {
  public final Transaction tx;
  public final long now;
  public final Engine engine;

  /** Keys that this work has asked for, in this run and in those that were {@link LockConflict}. */
  public @Nullable Set<String> wantedKeys;

  /** The claims whose outcomes this writes. */
  List<ClaimedJob> settled = List.of();

  /** Whether the work has met a lock so often that it should leave for later what it cannot do. */
  public boolean impatient;

  /** The {@code PendingWork} that it has left. */
  public Map<String, KeyRecord> left = Map.of();

  /** How many more dependents this transaction may release or cancel, and how many levels deep. */
  public int dependentsLeft = 2000;

  public int levelsLeft = 25;

  private long bytesLeft = 8 << 20;

  private boolean holdsKeys;
  private @Nullable RecordWriter records;
  private @Nullable Coordination coordination;
  private @Nullable List<Long> ended;

  public UnitOfWork(Transaction tx, Engine engine, @Nullable Set<String> wantedKeys) {
    this.tx = tx;
    this.now = tx.now();
    this.engine = engine;
    this.wantedKeys = wantedKeys;
  }

  /** As {@link #now}, by the wall clock. */
  public long wallNow() {
    return now + engine.store.wallOffset();
  }

  /** The ids of those of these jobs whose rows exist and pass the test. Locks nothing. */
  public Set<Long> idsWhere(Collection<Long> ids, Predicate<JobRow> test) {
    return tx.peek(ids).stream().filter(test).map(JobRow::id).collect(Collectors.toSet());
  }

  /** Counts a row that is to be changed. False once the transaction has changed enough bytes. */
  public boolean hasRoomFor(JobRow row) {
    boolean room = bytesLeft > 0;
    bytesLeft -= row.spec().unreadBytes;
    return room;
  }

  /** Those of these lists that are not empty. */
  public Set<String> listsWithLinks(Collection<String> names) {
    return names.isEmpty()
        ? Set.of()
        : tx.entries(Maps.toMap(names.stream().map(ListEntry::start).toList(), any -> 1)).stream()
            .map(ListEntry::name)
            .collect(Collectors.toSet());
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
        coordination().changed(row);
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

  public void claimed(List<JobRow> rows) {
    for (JobRow row : rows) {
      if (row.spec().coordinated && !row.options().rates().isEmpty()) {
        coordination().changed(row);
      }
    }
  }

  /** Removes locked rows that have ended, and all that names them. */
  public void delete(List<JobRow> rows) {
    tx.delete(rows);
    if (engine.store instanceof SharedStore) {
      Tombstones.leave(this, rows);
      tx.removeEntries(
          rows.stream()
              .flatMap(
                  row ->
                      Traces.usedBy(row.notes()).stream().map(hash -> Traces.use(hash, row.id())))
              .toList());
    }
    if (rows.stream().anyMatch(JobRow::isCoordinated)) {
      coordination().dependencies.removed(rows);
    }
  }

  public Optional<JobRow> lock(long id) {
    return tx.lock(List.of(id)).stream().findFirst();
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

  public Coordination coordination() {
    if (coordination == null) {
      coordination = new Coordination(this);
    }
    return coordination;
  }

  /** Writes all that follows from the changes so far. */
  public void followUp() {
    Coordination pending = coordination;
    coordination = null;
    if (pending != null) {
      pending.run();
    }
  }

  private void written(List<JobRow> rows) {
    for (JobRow row : rows) {
      if (row.state() == JobState.READY) {
        tx.announce(row.queue(), Store.NOW);
      } else if (row.state() == JobState.SCHEDULED) {
        tx.announce(row.queue(), Math.max(Store.NOW + 1, row.at()));
      } else if (row.state().hasEnded()) {
        if (engine.history != null) {
          engine.history.ended(row);
        }
        if (engine.endings.isAnyAwaited()) {
          if (ended == null) {
            ended = new ArrayList<>();
          }
          ended.add(row.id());
        }
      }
    }
  }

  public void committed() {
    if (!settled.isEmpty()) {
      engine.activity.record(settled, now);
    }
    if (ended != null) {
      ended.forEach(engine.endings::wake);
    }
  }
}
