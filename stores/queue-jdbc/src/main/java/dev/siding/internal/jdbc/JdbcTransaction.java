package dev.siding.internal.jdbc;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The engine's operations, one statement each. */
final class JdbcTransaction implements Transaction {
  /** A claim stops once it has this much JSON, however many jobs were asked for. */
  private static final long MOST_BYTES_CLAIMED = 8 << 20;

  private static final int PIECE = 10_000;

  /** What "take-keys" writes into a key that exists. */
  private static final long WAS_THERE = -1;

  /** Carries the driver's error through the engine's code. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    final SQLException error;

    Failure(SQLException error) {
      super(null, error, false, false);
      this.error = error;
    }
  }

  final Notifications notifications = new Notifications();

  private final Session session;
  private final Dialect dialect;
  private final ClaimCursors cursors;
  private final long now;
  private final Set<String> exhausted = new HashSet<>();

  JdbcTransaction(Session session, ClaimCursors cursors, long now) {
    this.session = session;
    this.dialect = session.dialect;
    this.cursors = cursors;
    this.now = now;
  }

  <T> T run(Function<Transaction, T> work) throws SQLException {
    try {
      return work.apply(this);
    } catch (Failure failure) {
      throw failure.error;
    }
  }

  @CanIgnoreReturnValue
  private static <T> T call(Dialect.Execution<T> execution) {
    try {
      return execution.run();
    } catch (SQLException e) {
      throw new Failure(e);
    }
  }

  private interface Action {
    void run() throws SQLException;
  }

  private static void unlessEmpty(Collection<?> items, Action action) {
    if (!items.isEmpty()) {
      call(
          () -> {
            action.run();
            return true;
          });
    }
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public void insert(List<JobRow> rows) {
    Rows.pieces(rows)
        .forEach(
            piece ->
                unlessEmpty(piece, () -> dialect.insert(session, Rows.toInsert(piece), false)));
  }

  @Override
  public List<JobRow> claim(Map<String, Integer> shares, long worker) {
    List<JobRow> claimed = new ArrayList<>();
    shares.forEach((queue, share) -> claimed.addAll(call(() -> claim(queue, share, worker))));
    return claimed;
  }

  private List<JobRow> claim(String queue, int share, long worker) throws SQLException {
    Cursor from = dialect.leavesDeadEntries() ? cursors.start(session, queue) : Cursor.FIRST;
    List<JobRow> rows = dialect.claim(session, queue, from, share, MOST_BYTES_CLAIMED, worker, now);
    // A character is at most three bytes.
    if (rows.size() < share
        && rows.stream().mapToLong(row -> ((String) row.spec().payload).length()).sum() * 3
            < MOST_BYTES_CLAIMED) {
      exhausted.add(queue);
    }
    cursors.claimed(queue, rows, exhausted.contains(queue));
    return rows;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    return !exhausted.contains(queue);
  }

  @Override
  public List<JobRow> peek(Collection<Long> ids) {
    return rows("peek", ids);
  }

  @Override
  public List<JobRow> lock(Collection<Long> ids) {
    return rows("lock", ids);
  }

  @Override
  public List<JobRow> tryLock(Collection<Long> ids) {
    return rows("try-lock", ids);
  }

  private List<JobRow> rows(String statement, Collection<Long> ids) {
    return ids.isEmpty()
        ? List.of()
        : call(() -> session.query(statement, Rows.reader(false), dialect.setOfIds(ids)));
  }

  @Override
  public List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit) {
    return call(
        () ->
            session.query(
                "first",
                Rows.reader(false),
                StateCodes.of(partition.state()),
                partition.queue(),
                after.at(),
                after.id(),
                until,
                limit));
  }

  @Override
  public List<Long> apply(List<JobRow> changed) {
    List<Long> stale = new ArrayList<>();
    Lists.partition(changed, PIECE)
        .forEach(
            piece ->
                stale.addAll(
                    call(
                        () ->
                            dialect.apply(
                                session, Rows.longs(piece, JobRow::id), Rows.toApply(piece)))));
    return stale;
  }

  @Override
  public void delete(List<JobRow> rows) {
    unlessEmpty(
        rows,
        () -> {
          Object ids = dialect.setOfIds(Lists.transform(rows, JobRow::id));
          session.execute("delete", ids);
          session.execute("delete-records", ids);
        });
  }

  @Override
  public void putRecords(List<JobRecord> records) {
    inPieces("put-records", records, Rows::ofRecords);
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return names.isEmpty()
        ? List.of()
        : call(() -> session.query("peek-keys", Rows.KEY, dialect.setOfNames(names)));
  }

  @Override
  public Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait) {
    return call(() -> dialect.lockNames(session, names, wait))
        ? Optional.of(findKeys(names))
        : Optional.empty();
  }

  @Override
  public List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> keys) {
    return Lists.partition(keys, PIECE).stream()
        .flatMap(piece -> take(piece).stream())
        .filter(key -> key.time() == WAS_THERE)
        .map(key -> new KeyRecord(key.name(), key.counter(), 0, key.text()))
        .toList();
  }

  private List<KeyRecord> take(List<KeyRecord> keys) {
    try {
      return dialect.takeKeys(session, Rows.ofKeys(keys));
    } catch (SQLException e) {
      if (!session.callers && dialect.classify(e, false) == StoreException.Kind.BUSY) {
        throw StoreException.keyLocked();
      }
      throw new Failure(e);
    }
  }

  @Override
  public List<String> tryDeleteKeys(List<KeyRecord> keys) {
    return queryInPieces(
        "drop-keys", row -> row.getString(1), keys, piece -> Arrays.copyOf(Rows.ofKeys(piece), 2));
  }

  @Override
  public List<ListEntry> entries(Map<ListEntry, Integer> after) {
    return call(() -> dialect.queryEachRow(session, "links", Rows.LINK, Rows.toReadLinks(after)));
  }

  @Override
  public void addEntries(List<ListEntry> links) {
    inPieces("link", links, Rows::ofLinks);
  }

  @Override
  public void removeEntries(List<ListEntry> links) {
    inPieces("unlink", links, Rows::ofLinks);
  }

  @Override
  public void putKeys(List<KeyRecord> keys) {
    inPieces("put-keys", keys, Rows::ofKeys);
  }

  /** In pieces, so that no statement outlasts the limit on a wait. */
  private <T> void inPieces(String statement, List<T> items, Function<List<T>, Object[]> columns) {
    Lists.partition(items, PIECE)
        .forEach(
            piece ->
                unlessEmpty(
                    piece, () -> dialect.forEachRow(session, statement, columns.apply(piece))));
  }

  private <T, R> List<R> queryInPieces(
      String statement,
      Session.Reader<R> reader,
      List<T> items,
      Function<List<T>, Object[]> columns) {
    List<R> results = new ArrayList<>();
    Lists.partition(items, PIECE)
        .forEach(
            piece ->
                results.addAll(
                    call(
                        () ->
                            dialect.queryEachRow(
                                session, statement, reader, columns.apply(piece)))));
    return results;
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    unlessEmpty(names, () -> session.execute("delete-keys", dialect.setOfNames(names)));
  }

  @Override
  public void announce(String queue, long due) {
    notifications.onJobAvailable(queue, due);
  }

  @Override
  public void announceChange() {
    notifications.onChange();
  }
}
