package dev.siding.internal.memory;

import dev.siding.JobState;
import dev.siding.internal.memory.MemoryLine.Node;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Transaction;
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
  public void insert(List<Row> fresh) {
    fresh.forEach(rows::insert);
  }

  @Override
  public List<Row> claim(Map<String, Integer> shares, long worker) {
    List<Row> claimed = new ArrayList<>(1);
    shares.forEach(
        (queue, share) -> {
          MemoryLine line = rows.line(JobState.READY, queue);
          for (int i = 0; i < share && line != null && line.head != null; i++) {
            Row row = line.head.row.claimed(worker, now);
            rows.replace(line.head, row);
            claimed.add(row);
          }
        });
    return claimed;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    MemoryLine line = rows.line(JobState.READY, queue);
    return line != null && line.size > 0;
  }

  @Override
  public List<Row> lock(Collection<Long> ids) {
    return peek(ids);
  }

  @Override
  public List<Row> tryLock(Collection<Long> ids) {
    return peek(ids);
  }

  @Override
  public List<Row> peek(Collection<Long> ids) {
    return ids.stream().map(rows::node).filter(Objects::nonNull).map(node -> node.row).toList();
  }

  @Override
  public List<Row> first(Line line, Place after, long until, int limit) {
    MemoryLine found = rows.line(line.state(), line.queue());
    List<Row> first = new ArrayList<>();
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
  public List<Long> apply(List<Row> changed) {
    List<Long> stale = new ArrayList<>();
    for (Row row : changed) {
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
  public void delete(List<Row> doomed) {
    for (Row row : doomed) {
      Node node = rows.node(row.id());
      if (node != null) {
        rows.delete(node);
      }
    }
  }

  @Override
  public List<Key> peekKeys(Collection<String> names) {
    return store.findKeys(names);
  }

  @Override
  public Optional<List<Key>> lockKeys(Collection<String> names, boolean wait) {
    return Optional.of(peekKeys(names));
  }

  @Override
  public List<Key> takeKeys(List<Key> keys) {
    return keys.stream()
        .map(key -> store.keys.putIfAbsent(key.name(), key))
        .filter(Objects::nonNull)
        .toList();
  }

  @Override
  public List<String> dropKeys(List<Key> keys) {
    List<String> dropped = new ArrayList<>();
    for (Key key : keys) {
      Key stored = store.keys.get(key.name());
      if (stored != null && stored.counter() == key.counter()) {
        store.keys.remove(key.name());
        dropped.add(key.name());
      }
    }
    return dropped;
  }

  @Override
  public List<Link> links(Map<Link, Integer> after) {
    List<Link> links = new ArrayList<>();
    after.forEach((link, limit) -> links.addAll(store.links(link, limit)));
    return links;
  }

  @Override
  public void link(List<Link> links) {
    links.forEach(
        link -> store.links.computeIfAbsent(link.name(), name -> new TreeSet<>()).add(link));
  }

  @Override
  public void unlink(List<Link> links) {
    links.forEach(
        link ->
            store.links.computeIfPresent(
                link.name(), (name, list) -> list.remove(link) && list.isEmpty() ? null : list));
  }

  @Override
  public void putKeys(List<Key> keys) {
    keys.forEach(key -> store.keys.put(key.name(), key));
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    names.forEach(store.keys::remove);
  }

  // The lock is held until the work ends, so nobody can act on these sooner than that.

  @Override
  public void announce(String queue, long due) {
    if (store.listener != null) {
      store.listener.heard(queue, due);
    }
  }

  @Override
  public void announceChange() {
    if (store.listener != null) {
      store.listener.heardOfChange();
    }
  }
}
