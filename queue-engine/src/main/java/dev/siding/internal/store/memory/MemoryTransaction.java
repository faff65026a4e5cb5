package dev.siding.internal.store.memory;

import dev.siding.JobState;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.store.memory.MemoryPartition.Node;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;

/** The memory store's writes. They take effect at once, under the store's lock. */
final class MemoryTransaction implements Transaction {
  private final MemoryStore store;
  private final MemoryRows rows;
  private final long now;

  MemoryTransaction(MemoryStore store, long now) {
    this.store = store;
    this.rows = store.rows;
    this.now = now;
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public void insert(List<JobRow> fresh) {
    fresh.forEach(rows::insert);
  }

  @Override
  public List<JobRow> claim(Map<String, Integer> shares, long worker) {
    List<JobRow> claimed = new ArrayList<>(1);
    shares.forEach(
        (queue, share) -> {
          MemoryPartition partition = rows.partition(JobState.READY, queue);
          for (int i = 0; i < share && partition != null && partition.head != null; i++) {
            JobRow row = partition.head.row.claimed(worker, now);
            rows.replace(partition.head, row);
            claimed.add(row);
          }
        });
    return claimed;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    MemoryPartition partition = rows.partition(JobState.READY, queue);
    return partition != null && partition.size > 0;
  }

  @Override
  public List<JobRow> rows(Collection<Long> ids, RowLock lock) {
    return ids.stream().map(rows::node).filter(Objects::nonNull).map(node -> node.row).toList();
  }

  @Override
  public List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit) {
    MemoryPartition found = rows.partition(partition.state(), partition.queue());
    List<JobRow> first = new ArrayList<>();
    for (Node node = found == null ? null : found.firstAfter(after);
        node != null && node.row.at() <= until && first.size() < limit;
        node = node.next) {
      first.add(node.row);
    }
    return first;
  }

  @Override
  public void putRecords(List<JobRecord> records) {
    records.forEach(rows.records::put);
  }

  @Override
  public List<Long> apply(List<JobRow> changed) {
    List<Long> stale = new ArrayList<>();
    for (JobRow row : changed) {
      Node node = rows.node(row.id());
      if (node != null
          && node.row.version() == row.version() - 1
          && node.row.worker() == row.worker()) {
        rows.replace(node, row);
      } else {
        stale.add(row.id());
      }
    }
    return stale;
  }

  @Override
  public void delete(List<JobRow> removed) {
    for (JobRow row : removed) {
      Node node = rows.node(row.id());
      if (node != null) {
        rows.delete(node);
      }
    }
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return store.findKeys(names);
  }

  @Override
  public Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait) {
    return Optional.of(findKeys(names));
  }

  @Override
  public List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> keys) {
    return keys.stream()
        .map(key -> store.keys.putIfAbsent(key.name(), key))
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public List<String> tryDeleteKeys(List<KeyRecord> keys) {
    List<String> dropped = new ArrayList<>();
    for (KeyRecord key : keys) {
      KeyRecord stored = store.keys.get(key.name());
      if (stored != null && stored.counter() == key.counter()) {
        store.keys.remove(key.name());
        dropped.add(key.name());
      }
    }
    return dropped;
  }

  @Override
  public List<ListEntry> entries(Map<ListEntry, Integer> after) {
    List<ListEntry> entries = new ArrayList<>();
    after.forEach((entry, limit) -> entries.addAll(store.entries(entry, limit)));
    return entries;
  }

  @Override
  public void addEntries(List<ListEntry> entries) {
    entries.forEach(
        entry -> store.lists.computeIfAbsent(entry.name(), name -> new TreeSet<>()).add(entry));
  }

  @Override
  public void removeEntries(List<ListEntry> entries) {
    entries.forEach(
        entry ->
            store.lists.computeIfPresent(
                entry.name(), (name, list) -> list.remove(entry) && list.isEmpty() ? null : list));
  }

  @Override
  public void putKeys(List<KeyRecord> keys) {
    keys.forEach(key -> store.keys.put(key.name(), key));
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    names.forEach(store.keys::remove);
  }
}
