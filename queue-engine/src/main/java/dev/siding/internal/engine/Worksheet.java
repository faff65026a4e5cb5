package dev.siding.internal.engine;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Sets;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The rows that coordination has in hand. However often one changes here, it is written once. */
final class Worksheet {
  private final Ledger ledger;
  private final Map<Long, Row> stored = new HashMap<>();
  private final Map<Long, Row> current = new LinkedHashMap<>();
  private final Set<Long> absent = new HashSet<>();

  Worksheet(Ledger ledger) {
    this.ledger = ledger;
  }

  /** A row as this transaction has it in the store. */
  void know(Row row) {
    stored.put(row.id(), row);
    current.put(row.id(), row);
  }

  /** A change, or a row that is yet to be inserted. */
  void put(Row row) {
    current.put(row.id(), row);
  }

  boolean isFresh(long id) {
    return current.containsKey(id) && !stored.containsKey(id);
  }

  /** Locks those rows that it can, without waiting. Returns the ids of those that another holds. */
  Set<Long> tryLoad(Collection<Long> ids) {
    Set<Long> wanted = new HashSet<>();
    for (long id : ids) {
      if (!current.containsKey(id) && !absent.contains(id)) {
        wanted.add(id);
      }
    }
    for (Row row : ledger.tx.tryLock(wanted)) {
      know(row);
      wanted.remove(row.id());
    }
    Set<Long> busy = ledger.tx.peek(wanted).stream().map(Row::id).collect(Collectors.toSet());
    absent.addAll(Sets.difference(wanted, busy));
    return busy;
  }

  void load(Collection<Long> ids) {
    if (!tryLoad(ids).isEmpty()) {
      throw new Contended();
    }
  }

  /** As {@link #load}. Returns those that exist. */
  List<Row> loadAll(Collection<Long> ids) {
    load(ids);
    return List.copyOf(current.values());
  }

  @Nullable Row get(long id) {
    if (!current.containsKey(id)) {
      load(List.of(id));
    }
    return current.get(id);
  }

  void flush() {
    List<Row> fresh = new ArrayList<>();
    List<Row> changed = new ArrayList<>();
    for (Row row : current.values()) {
      Row before = stored.get(row.id());
      if (before == null) {
        fresh.add(row.withVersion(0));
      } else if (!row.withVersion(before.version()).equals(before)) {
        boolean moved = row.isWaiting() && before.state() != row.state();
        changed.add((moved ? row.movedAt(ledger.now) : row).withVersion(before.version() + 1));
      }
    }
    ledger.insert(fresh);
    checkState(ledger.write(changed).isEmpty(), "A locked row has changed.");
  }
}
