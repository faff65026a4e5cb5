package dev.siding.internal.jdbc;

import static dev.siding.internal.jdbc.UncheckedSqlException.checked;
import static dev.siding.internal.jdbc.UncheckedSqlException.unchecked;

import com.google.common.base.Suppliers;
import com.google.common.collect.ForwardingList;
import com.google.common.collect.Lists;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** The engine's operations on one session, cut into pieces that one statement can carry. */
final class JdbcTransaction implements Transaction {
  /** So that no statement outlasts the limit on a wait. */
  private static final int PIECE = 10_000;

  /** A larger answer could fill the socket while the driver is still writing what follows. */
  private static final int MOST_UNREAD = 200;

  private static final int MOST_ROWS_INSERTED = 5000;
  private static final int MOST_CHARACTERS_INSERTED = 4 << 20;

  private interface Update<T> {
    void run(Session session, T items) throws SQLException;
  }

  private interface Query<T, R> {
    SqlCallable<List<R>> run(Session session, T items) throws SQLException;
  }

  private final Session session;
  private final Dialect dialect;
  private final JobQueries jobs;
  private final KeyQueries keys;
  private final SqlCallable<Long> now;
  private final long testTime;
  private final Set<String> exhausted = new HashSet<>();

  /** The rows that nobody else can change, as they are now. Writing one needs no answer. */
  private final Map<Long, JobRow> locked = new HashMap<>();

  /** {@code testTime} stands for the database's time, unless it is 0. */
  JdbcTransaction(
      Session session,
      Dialect dialect,
      JobQueries jobs,
      KeyQueries keys,
      SqlCallable<Long> now,
      long testTime) {
    this.session = session;
    this.dialect = dialect;
    this.jobs = jobs;
    this.keys = keys;
    this.now = testTime == 0 ? now : () -> testTime;
    this.testTime = testTime;
  }

  <T> T run(Function<Transaction, T> work) throws SQLException {
    return checked(() -> work.apply(this));
  }

  @Override
  public long now() {
    return unchecked(now);
  }

  @Override
  public void insert(List<JobRow> rows) {
    updateEach(piecesToInsert(rows), jobs::insert);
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
    return unchecked(() -> claimAll(shares, worker));
  }

  private List<JobRow> claimAll(Map<String, Integer> shares, long worker) throws SQLException {
    Map<ClaimRequest, SqlCallable<List<JobRow>>> answers = new LinkedHashMap<>();
    for (Map.Entry<String, Integer> share : shares.entrySet()) {
      ClaimRequest request =
          new ClaimRequest(share.getKey(), share.getValue(), worker, now, testTime);
      answers.put(request, jobs.claim(session, request));
    }
    List<JobRow> claimed = new ArrayList<>();
    if (jobs.commitsWithClaim()) {
      session.commit();
    }

    for (Map.Entry<ClaimRequest, SqlCallable<List<JobRow>>> answer : answers.entrySet()) {
      List<JobRow> rows = answer.getValue().call();
      if (answer.getKey().isExhausted(rows)) {
        exhausted.add(answer.getKey().queue());
      }
      claimed.addAll(rows);
    }
    return claimed;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    return !exhausted.contains(queue);
  }

  @Override
  public List<JobRow> rows(Collection<Long> ids, RowLock mode) {
    List<JobRow> rows = unchecked(() -> select(ids, mode).call());
    return mode == RowLock.NONE ? rows : noteLocked(rows);
  }

  private SqlCallable<List<JobRow>> select(Collection<Long> ids, RowLock mode) throws SQLException {
    return ids.isEmpty() ? List::of : jobs.select(session, ids, mode);
  }

  private List<JobRow> noteLocked(List<JobRow> rows) {
    rows.forEach(row -> locked.put(row.id(), row));
    return rows;
  }

  @Override
  public Locked lock(Collection<Long> ids, Map<String, Integer> wanted) {
    return unchecked(
        () -> {
          Map<ListEntry, Integer> pages = ListEntry.starts(wanted);
          SqlCallable<List<JobRow>> rows = select(ids, RowLock.SKIP_LOCKED);
          var unused = dialect.lockKeys(session, wanted.keySet(), true);
          SqlCallable<List<KeyRecord>> found = keys.select(session, wanted.keySet());
          SqlCallable<List<ListEntry>> entries = keys.entries(session, pages);
          SqlCallable<List<JobRow>> listed = jobs.lockListed(session, pages);
          return new Locked(
              noteLocked(rows.call()), found.call(), entries.call(), noteLocked(listed.call()));
        });
  }

  @Override
  public List<JobRow> lockFirst(QueuePartition partition, Cursor after, long until, int limit) {
    return noteLocked(unchecked(() -> jobs.lockFirst(session, partition, after, until, limit)));
  }

  @Override
  public List<Long> apply(List<JobRow> changed) {
    boolean certain = true;
    for (JobRow row : changed) {
      JobRow before = locked.remove(row.id());
      if (before != null
          && before.version() == row.version() - 1
          && before.worker() == row.worker()) {
        locked.put(row.id(), row);
      } else {
        certain = false;
      }
    }
    List<Long> stale = sendInPieces(changed, jobs::apply);
    return certain ? List.of() : List.copyOf(stale);
  }

  @Override
  public void delete(List<JobRow> rows) {
    rows.forEach(row -> locked.remove(row.id()));
    update(Lists.transform(rows, JobRow::id), jobs::delete);
  }

  @Override
  public void putRecords(List<JobRecord> records) {
    updateInPieces(records, jobs::putRecords);
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return names.isEmpty() ? List.of() : unchecked(() -> keys.select(session, names).call());
  }

  @Override
  public Optional<List<KeyRecord>> lockKeys(Collection<String> names, boolean wait) {
    return unchecked(
        () -> {
          SqlCallable<Boolean> got = dialect.lockKeys(session, names, wait);
          List<KeyRecord> found = findKeys(names);
          return got.call() ? Optional.of(found) : Optional.empty();
        });
  }

  @Override
  public List<KeyRecord> insertKeysIfAbsent(List<KeyRecord> wanted) {
    return List.copyOf(sendInPieces(wanted, this::insertIfAbsent));
  }

  private SqlCallable<List<KeyRecord>> insertIfAbsent(Session on, List<KeyRecord> wanted)
      throws SQLException {
    try {
      List<KeyRecord> existing = keys.insertIfAbsent(on, wanted);
      return () -> existing;
    } catch (SQLException e) {
      if (!on.callers && dialect.driver().classify(e, false) == StoreException.Kind.BUSY) {
        throw StoreException.keyLocked();
      }
      throw e;
    }
  }

  @Override
  public List<String> tryDeleteKeys(List<KeyRecord> unwanted) {
    return sendInPieces(unwanted, keys::tryDelete);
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
    return unchecked(() -> keys.entries(session, after).call());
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
    updateEach(Lists.partition(items, PIECE), update);
  }

  /** Only the last piece may wait to be sent, so that no round trip is too large. */
  private <T> void updateEach(List<List<T>> pieces, Update<List<T>> update) {
    for (int i = 0; i < pieces.size(); i++) {
      if (i > 0) {
        update(pieces, (on, any) -> on.flush());
      }
      update(pieces.get(i), update);
    }
  }

  /** A view of the results, which costs a round trip only if it is read. */
  private <T, R> List<R> sendInPieces(List<T> items, Query<List<T>, R> query) {
    List<SqlCallable<List<R>>> answers = new ArrayList<>();
    updateInPieces(items, (on, piece) -> answers.add(query.run(on, piece)));
    if (items.size() > MOST_UNREAD) {
      update(items, (on, any) -> on.flush());
    }
    Supplier<List<R>> results =
        Suppliers.memoize(
            () -> answers.stream().flatMap(answer -> unchecked(answer).stream()).toList());
    return new ForwardingList<>() {
      @Override
      protected List<R> delegate() {
        return results.get();
      }
    };
  }
}
