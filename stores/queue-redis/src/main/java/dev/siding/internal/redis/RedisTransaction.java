package dev.siding.internal.redis;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.siding.internal.json.RowText;
import dev.siding.internal.redis.Commit.Check;
import dev.siding.internal.redis.Commit.Write;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/**
 * An optimistic transaction. Redis cannot hold a lock while Java decides, and deciding in Lua would
 * write every rule twice. So this buffers its writes, and the commit checks that what it locked has
 * not changed. If it has, nothing is written and the work runs again.
 *
 * <p>A row is checked by its fence: its version and worker. Key names and row ids also hash to
 * stripes, each with a counter. Locking reads that counter, and the commit increments it. Writing a
 * key increments it too, so that whoever locked the key runs again, but checks nothing.
 *
 * <p>A claim is the exception: it commits what came before it and takes effect at once, or
 * processes would always conflict over a queue's first ready jobs.
 */
final class RedisTransaction implements Transaction {
  private static final int STRIPES = 1 << 16;

  /** What is kept when the work runs again. */
  static final class RetryState {
    final String token = Long.toHexString(ThreadLocalRandom.current().nextLong());

    /** After a conflict, {@code apply} reads each row's fence, to tell which rows are stale. */
    boolean conflicted;
  }

  private final Server server;
  private final RedisReader reader;
  private final RetryState retry;

  /** 0 until it is needed, or has come with an answer. */
  private long now;

  /** The counter of each locked stripe, as it was read. */
  private final Map<String, String> locks = new HashMap<>();

  private final Map<Long, String> fences = new HashMap<>();
  private final Set<Long> inserted = new LinkedHashSet<>();
  private final Map<Long, Optional<JobRow>> rows = new LinkedHashMap<>();
  private final Map<String, Optional<KeyRecord>> keys = new HashMap<>();
  private final Map<String, String> records = new HashMap<>();
  private Set<String> exhausted = Set.of();

  /** Rows that came with a list, and so without their stripes. */
  private final Set<Long> listedIds = new HashSet<>();

  private final BufferedEntries entries = new BufferedEntries();

  RedisTransaction(RedisReader reader, RetryState retry) {
    this.server = reader.server();
    this.reader = reader;
    this.retry = retry;
    this.now = reader.time(0);
  }

  /** Stores rows in one call that adds the server's time to theirs. False if they are too large. */
  static boolean append(Server server, List<JobRow> rows) {
    RedisTransaction tx = new RedisTransaction(new RedisReader(server, null), new RetryState());
    tx.insert(rows);
    Commit commit = tx.takeChanges();
    if (commit.fitsOneCall()) {
      commit.runWith("append", List.of());
    }
    return commit.fitsOneCall();
  }

  void commit() {
    takeChanges().run();
  }

  private Commit takeChanges() {
    Commit commit = new Commit(server, retry.token);
    Layout layout = new Layout();
    // One id is enough to know a repeated push by.
    inserted.stream().limit(1).forEach(id -> commit.check(Check.FENCE, Layout.id(id), ""));
    fences.forEach((id, fence) -> commit.check(Check.FENCE, Layout.id(id), fence));
    locks.forEach((stripe, count) -> commit.check(Check.STRIPE, stripe, count));
    records.forEach((name, fields) -> commit.write(Write.RECORD, name, fields));
    rows.forEach(
        (id, row) -> {
          if (inserted.contains(id) || row.isEmpty()) {
            commit.write(
                Write.PAYLOAD,
                Layout.id(id),
                row.map(found -> (String) found.spec().payload).orElse(""));
          }
          commit.write(
              inserted.contains(id) ? Write.NEW_ROW : Write.ROW,
              Layout.id(id),
              row.map(found -> text(layout, found)).orElse(""));
        });
    keys.forEach((name, key) -> commit.write(Write.KEY, name, key.map(Layout::write).orElse("")));
    entries.writeTo(commit);
    // Last, so that whoever reads while a large commit is being applied has to run again.
    Set<String> stripes = new HashSet<>(locks.keySet());
    keys.keySet().forEach(name -> stripes.add(stripeOf(name)));
    stripes.forEach(stripe -> commit.write(Write.STRIPE, stripe, ""));
    Stream.of(locks, fences, rows, records, keys).forEach(Map::clear);
    entries.clear();
    inserted.clear();
    return commit;
  }

  /** Options that could not be read are kept as they are, or the job would run without them. */
  private String text(Layout layout, JobRow row) {
    String text = layout.write(row);
    return row.spec().defect == null ? text : Layout.withOptionsOf(reader.text(row.id()), text);
  }

  private static String stripeOf(Object nameOrId) {
    return Integer.toString(Math.floorMod(nameOrId.toString().hashCode(), STRIPES));
  }

  private RedisReader.Read read(
      Collection<?> toLock, Collection<String> names, Collection<Long> ids) {
    return read(toLock, names, ids, Map.of());
  }

  private RedisReader.Read read(
      Collection<?> toLock,
      Collection<String> names,
      Collection<Long> ids,
      Map<ListEntry, Integer> pages) {
    List<String> stripes =
        toLock.stream()
            .map(RedisTransaction::stripeOf)
            .distinct()
            .filter(stripe -> !locks.containsKey(stripe))
            .toList();
    RedisReader.Read snapshot =
        reader.read(
            stripes,
            names.stream().filter(name -> !keys.containsKey(name)).toList(),
            ids.stream().filter(id -> !rows.containsKey(id)).toList(),
            pages);
    now = now == 0 ? snapshot.now() : now;
    for (int i = 0; i < stripes.size(); i++) {
      locks.put(stripes.get(i), snapshot.locks().get(i));
    }
    return snapshot;
  }

  private static <K, V> List<V> overlay(
      Collection<K> asked, Map<K, Optional<V>> written, Map<K, V> stored) {
    return asked.stream()
        .distinct()
        .sorted()
        .flatMap(name -> written.getOrDefault(name, Optional.ofNullable(stored.get(name))).stream())
        .toList();
  }

  private void fence(Collection<JobRow> read) {
    read.forEach(row -> fences.putIfAbsent(row.id(), Layout.fence(row.version(), row.worker())));
  }

  @Override
  public long now() {
    now = now == 0 ? reader.now() : now;
    return now;
  }

  @Override
  public void insert(List<JobRow> fresh) {
    for (JobRow row : fresh) {
      inserted.add(row.id());
      rows.put(row.id(), Optional.of(row));
    }
  }

  @Override
  public List<JobRow> claim(Map<String, Integer> shares, long worker) {
    Claims claims = new Claims(server, retry.token, worker, now, reader.time(0));
    claims.make(takeChanges(), shares);
    exhausted = claims.exhausted;
    return claims.rows;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    return !exhausted.contains(queue);
  }

  @Override
  public List<JobRow> rows(Collection<Long> ids, RowLock lock) {
    if (lock == RowLock.NONE) {
      return overlay(ids, rows, read(List.of(), List.of(), ids).rows());
    }
    Map<Long, JobRow> stored = read(ids, List.of(), ids).rows();
    fence(stored.values());
    return overlay(ids, rows, stored);
  }

  @Override
  public Locked lock(Collection<Long> ids, Map<String, Integer> wanted) {
    Map<ListEntry, Integer> pages = ListEntry.starts(wanted);
    if (!entries.isUnchanged(wanted.keySet())
        || ids.size() + wanted.size() > RedisReader.PAGE_SIZE / 2) {
      return Transaction.super.lock(ids, wanted);
    }
    RedisReader.Read found =
        read(
            ImmutableList.builder().addAll(ids).addAll(wanted.keySet()).build(),
            wanted.keySet(),
            ids,
            pages);
    // Their stripes were not read, which guard the lists of jobs that await or are awaited.
    List<JobRow> listed =
        found.listed().stream()
            .filter(row -> row.notes().marks().isEmpty() && !rows.containsKey(row.id()))
            .toList();
    fence(found.rows().values());
    fence(listed);
    listed.forEach(row -> listedIds.add(row.id()));
    return new Locked(
        overlay(ids, rows, found.rows()),
        overlay(wanted.keySet(), keys, found.keys()),
        found.entries(),
        listed);
  }

  @Override
  public List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit) {
    List<JobRow> first =
        reader.range(partition, after, new Cursor(0, until, Long.MAX_VALUE), limit, 0);
    fence(first);
    return first;
  }

  @Override
  public List<Long> apply(List<JobRow> changed) {
    List<Long> unread =
        changed.stream()
            .map(JobRow::id)
            .filter(id -> retry.conflicted && !fences.containsKey(id))
            .toList();
    // To write a row is to lock it, or a job that begins to wait for it meanwhile would be missed.
    List<Long> awaitable =
        changed.stream()
            .filter(row -> row.isCoordinated() && !listedIds.contains(row.id()))
            .map(JobRow::id)
            .toList();
    Map<Long, JobRow> stored = read(awaitable, List.of(), unread).rows();
    fence(stored.values());
    List<Long> stale = new ArrayList<>();
    for (JobRow row : changed) {
      String expected = Layout.fence(row.version() - 1, row.worker());
      Optional<JobRow> written = rows.get(row.id());
      String actual =
          written != null
              ? written.map(found -> Layout.fence(found.version(), found.worker())).orElse("")
              : retry.conflicted
                  ? fences.get(row.id())
                  : fences.computeIfAbsent(row.id(), id -> expected);
      if (expected.equals(actual)) {
        rows.put(row.id(), Optional.of(row));
      } else {
        stale.add(row.id());
      }
    }
    return stale;
  }

  @Override
  public void delete(List<JobRow> deleted) {
    deleted.forEach(row -> rows.put(row.id(), Optional.empty()));
  }

  @Override
  public void putRecords(List<JobRecord> written) {
    written.forEach(record -> records.put(Layout.name(record), RowText.object(record.fields())));
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return overlay(names, keys, read(List.of(), names, List.of()).keys());
  }

  private List<KeyRecord> lockAndRead(Collection<String> names) {
    return overlay(names, keys, read(names, names, List.of()).keys());
  }

  @Override
  public Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait) {
    return Optional.of(lockAndRead(names));
  }

  @Override
  public List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> wanted) {
    Map<String, KeyRecord> existing =
        Maps.uniqueIndex(lockAndRead(Lists.transform(wanted, KeyRecord::name)), KeyRecord::name);
    putKeys(wanted.stream().filter(key -> !existing.containsKey(key.name())).toList());
    return List.copyOf(existing.values());
  }

  @Override
  public List<String> tryDeleteKeys(List<KeyRecord> old) {
    Map<String, KeyRecord> existing =
        Maps.uniqueIndex(lockAndRead(Lists.transform(old, KeyRecord::name)), KeyRecord::name);
    List<String> deleted =
        old.stream()
            .filter(
                key ->
                    existing.containsKey(key.name())
                        && existing.get(key.name()).counter() == key.counter())
            .map(KeyRecord::name)
            .toList();
    deleteKeys(deleted);
    return deleted;
  }

  @Override
  public void putKeys(List<KeyRecord> changed) {
    changed.forEach(key -> keys.put(key.name(), Optional.of(key)));
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    names.forEach(name -> keys.put(name, Optional.empty()));
  }

  @Override
  public List<ListEntry> entries(Map<ListEntry, Integer> after) {
    return entries.read(reader, after);
  }

  @Override
  public void addEntries(List<ListEntry> added) {
    entries.add(added);
  }

  @Override
  public void removeEntries(List<ListEntry> removed) {
    entries.remove(removed);
  }
}
