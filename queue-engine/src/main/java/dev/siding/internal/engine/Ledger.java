package dev.siding.internal.engine;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Row;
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
final class Ledger {
  final Transaction tx;
  final long now;
  final Engine engine;

  /** Keys that this work has asked for, in this run and in those that were {@link Contended}. */
  @Nullable Set<String> wantedKeys;

  /** The claims whose outcomes this writes. */
  List<Claim> settled = List.of();

  /** Whether the work has met a lock so often that it should leave for later what it cannot do. */
  boolean impatient;

  /** The {@link PendingWork} that it has left. */
  Map<String, Key> left = Map.of();

  /** How many more dependents this transaction may release or cancel, and how many levels deep. */
  int dependentsLeft = 2000;

  int levelsLeft = 25;

  private long bytesLeft = 8 << 20;

  private boolean holdsKeys;
  private @Nullable RecordWriter records;
  private @Nullable Coordination coordination;
  private @Nullable List<Long> ended;

  Ledger(Transaction tx, Engine engine, @Nullable Set<String> wantedKeys) {
    this.tx = tx;
    this.now = tx.now();
    this.engine = engine;
    this.wantedKeys = wantedKeys;
  }

  /** As {@link #now}, by the wall clock. */
  long wallNow() {
    return now + engine.store.wallOffset();
  }

  /** The ids of those of these jobs whose rows exist and pass the test. Locks nothing. */
  Set<Long> idsWhere(Collection<Long> ids, Predicate<Row> test) {
    return tx.peek(ids).stream().filter(test).map(Row::id).collect(Collectors.toSet());
  }

  /** Counts a row that is to be changed. False once the transaction has changed enough bytes. */
  boolean hasRoomFor(Row row) {
    boolean room = bytesLeft > 0;
    bytesLeft -= row.spec().unreadBytes;
    return room;
  }

  /** Those of these lists that are not empty. */
  Set<String> listsWithLinks(Collection<String> names) {
    return names.isEmpty()
        ? Set.of()
        : tx.links(Maps.toMap(names.stream().map(Link::start).toList(), any -> 1)).stream()
            .map(Link::name)
            .collect(Collectors.toSet());
  }

  /** Takes the records that go with the rows of the next {@link #apply} or {@link #write}. */
  RecordWriter records() {
    if (records == null) {
      records = new RecordWriter(this);
    }
    return records;
  }

  /** Stores rows as they are. */
  void insert(List<Row> rows) {
    tx.insert(rows);
    written(rows);
  }

  /** Returns the ids of the rows that had moved on since they were read. */
  @CanIgnoreReturnValue
  List<Long> apply(List<Row> rows) {
    List<Long> stale = write(rows);
    Set<Long> skipped = stale.isEmpty() ? Set.of() : Set.copyOf(stale);
    for (Row row : rows) {
      if (row.isCoordinated() && row.state() != JobState.RUNNING && !skipped.contains(row.id())) {
        coordination().changed(row);
      }
    }
    return stale;
  }

  /** As {@link #apply}, for changes that need no following up. */
  @CanIgnoreReturnValue
  List<Long> write(List<Row> rows) {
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

  void claimed(List<Row> rows) {
    for (Row row : rows) {
      if (row.spec().coordinated && !row.options().rates().isEmpty()) {
        coordination().changed(row);
      }
    }
  }

  /** Removes locked rows that have ended, and all that names them. */
  void delete(List<Row> rows) {
    tx.delete(rows);
    if (engine.store instanceof SharedStore) {
      Tombstones.leave(this, rows);
      tx.unlink(
          rows.stream()
              .flatMap(
                  row ->
                      Traces.usedBy(row.notes()).stream().map(hash -> Traces.use(hash, row.id())))
              .toList());
    }
    if (rows.stream().anyMatch(Row::isCoordinated)) {
      coordination().dependencies.removed(rows);
    }
  }

  Optional<Row> lock(long id) {
    return tx.lock(List.of(id)).stream().findFirst();
  }

  /** Only a transaction's first call waits, so two can never wait for each other's keys. */
  @CanIgnoreReturnValue
  Map<String, Key> lockKeys(Collection<String> names) {
    if (wantedKeys == null) {
      wantedKeys = new HashSet<>();
    }
    wantedKeys.addAll(names);
    Optional<List<Key>> keys = tx.lockKeys(holdsKeys ? names : wantedKeys, !holdsKeys);
    holdsKeys = true;
    return Maps.uniqueIndex(keys.orElseThrow(Contended::new), Key::name);
  }

  Coordination coordination() {
    if (coordination == null) {
      coordination = new Coordination(this);
    }
    return coordination;
  }

  /** Writes all that follows from the changes so far. */
  void followUp() {
    Coordination pending = coordination;
    coordination = null;
    if (pending != null) {
      pending.run();
    }
  }

  private void written(List<Row> rows) {
    for (Row row : rows) {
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

  void committed() {
    if (!settled.isEmpty()) {
      engine.activity.record(settled, now);
    }
    if (ended != null) {
      ended.forEach(engine.endings::wake);
    }
  }
}
