package dev.siding.internal.jdbc;

import static dev.siding.internal.jdbc.UncheckedSqlException.checked;
import static dev.siding.internal.jdbc.UncheckedSqlException.unchecked;

import com.google.common.collect.Lists;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The engine's operations on one session, cut into pieces that one statement can carry. */
final class JdbcTransaction implements Transaction {
  /** So that no statement outlasts the limit on a wait. */
  private static final int PIECE = 10_000;

  private static final int MOST_ROWS_INSERTED = 5000;
  private static final int MOST_CHARACTERS_INSERTED = 4 << 20;

  private interface Update<T> {
    void run(Session session, T items) throws SQLException;
  }

  private interface Query<T, R> {
    List<R> run(Session session, T items) throws SQLException;
  }

  private final Session session;
  private final Dialect dialect;
  private final JobQueries jobs;
  private final KeyQueries keys;
  private final long now;
  private final Set<String> exhausted = new HashSet<>();

  JdbcTransaction(Session session, Dialect dialect, JobQueries jobs, KeyQueries keys, long now) {
    this.session = session;
    this.dialect = dialect;
    this.jobs = jobs;
    this.keys = keys;
    this.now = now;
  }

  <T> T run(Function<Transaction, T> work) throws SQLException {
    return checked(() -> work.apply(this));
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public void insert(List<JobRow> rows) {
    piecesToInsert(rows).forEach(piece -> update(piece, jobs::insert));
  }

  static List<List<JobRow>> piecesToInsert(List<JobRow> rows) {
    List<List<JobRow>> pieces = new ArrayList<>();
    int start = 0;
    long characters = 0;
    for (int i = 0; i < rows.size(); i++) {
      characters += JobQueries.payload(rows.get(i)).length();
      if (i + 1 - start == MOST_ROWS_INSERTED
          || characters > MOST_CHARACTERS_INSERTED
          || i + 1 == rows.size()) {
        pieces.add(rows.subList(start, i + 1));
        start = i + 1;
        characters = 0;
      }
    }
    return pieces;
  }

  @Override
  public List<JobRow> claim(Map<String, Integer> shares, long worker) {
    List<JobRow> claimed = new ArrayList<>();
    shares.forEach(
        (queue, share) -> {
          ClaimRequest request = new ClaimRequest(queue, share, worker, now);
          List<JobRow> rows = unchecked(() -> jobs.claim(session, request));
          if (request.isExhausted(rows)) {
            exhausted.add(queue);
          }
          claimed.addAll(rows);
        });
    return claimed;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    return !exhausted.contains(queue);
  }

  @Override
  public List<JobRow> rows(Collection<Long> ids, RowLock mode) {
    return ids.isEmpty() ? List.of() : unchecked(() -> jobs.select(session, ids, mode));
  }

  @Override
  public List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit) {
    return unchecked(() -> jobs.lockFirst(session, partition, after, until, limit));
  }

  @Override
  public List<Long> apply(List<JobRow> changed) {
    return queryInPieces(changed, jobs::apply);
  }

  @Override
  public void delete(List<JobRow> rows) {
    update(Lists.transform(rows, JobRow::id), jobs::delete);
  }

  @Override
  public void putRecords(List<JobRecord> records) {
    updateInPieces(records, jobs::putRecords);
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return names.isEmpty() ? List.of() : unchecked(() -> keys.select(session, names));
  }

  @Override
  public Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait) {
    return unchecked(() -> dialect.lockKeys(session, names, wait))
        ? Optional.of(findKeys(names))
        : Optional.empty();
  }

  @Override
  public List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> wanted) {
    return queryInPieces(wanted, this::insertIfAbsent);
  }

  private List<KeyRecord> insertIfAbsent(Session on, List<KeyRecord> wanted) throws SQLException {
    try {
      return keys.insertIfAbsent(on, wanted);
    } catch (SQLException e) {
      if (!on.callers && dialect.driver().classify(e, false) == StoreException.Kind.BUSY) {
        throw StoreException.keyLocked();
      }
      throw e;
    }
  }

  @Override
  public List<String> tryDeleteKeys(List<KeyRecord> unwanted) {
    return queryInPieces(unwanted, keys::tryDelete);
  }

  @Override
  public void putKeys(List<KeyRecord> changed) {
    updateInPieces(changed, keys::put);
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    update(names, keys::delete);
  }

  @Override
  public List<ListEntry> entries(Map<ListEntry, Integer> after) {
    return unchecked(() -> keys.entries(session, after));
  }

  @Override
  public void addEntries(List<ListEntry> entries) {
    updateInPieces(entries, keys::addEntries);
  }

  @Override
  public void removeEntries(List<ListEntry> entries) {
    updateInPieces(entries, keys::removeEntries);
  }

  private <T extends Collection<?>> void update(T items, Update<T> update) {
    if (!items.isEmpty()) {
      unchecked(
          () -> {
            update.run(session, items);
            return true;
          });
    }
  }

  private <T> void updateInPieces(List<T> items, Update<List<T>> update) {
    Lists.partition(items, PIECE).forEach(piece -> update(piece, update));
  }

  private <T, R> List<R> queryInPieces(List<T> items, Query<List<T>, R> query) {
    List<R> results = new ArrayList<>();
    for (List<T> piece : Lists.partition(items, PIECE)) {
      results.addAll(unchecked(() -> query.run(session, piece)));
    }
    return results;
  }
}
