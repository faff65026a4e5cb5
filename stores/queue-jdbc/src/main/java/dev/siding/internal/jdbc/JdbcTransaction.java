package dev.siding.internal.jdbc;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.News;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Transaction;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The engine's operations, one statement each. */
final class JdbcTransaction implements Transaction {
  /** A claim stops once it has this much JSON, however many jobs were asked for. */
  private static final long MOST_BYTES_CLAIMED = 8 << 20;

  /** Carries the driver's error through the engine's code. */
  static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    final SQLException error;

    Failure(SQLException error) {
      super(null, error, false, false);
      this.error = error;
    }
  }

  final News news = new News();

  private final Session session;
  private final Dialect dialect;
  private final Fronts fronts;
  private final long now;
  private final Set<String> exhausted = new HashSet<>();

  JdbcTransaction(Session session, Fronts fronts, long now) {
    this.session = session;
    this.dialect = session.dialect;
    this.fronts = fronts;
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
  public void insert(List<Row> rows) {
    Rows.pieces(rows)
        .forEach(
            piece ->
                unlessEmpty(piece, () -> dialect.insert(session, Rows.toInsert(piece), false)));
  }

  @Override
  public List<Row> claim(Map<String, Integer> shares, long worker) {
    List<Row> claimed = new ArrayList<>();
    shares.forEach((queue, share) -> claimed.addAll(call(() -> claim(queue, share, worker))));
    return claimed;
  }

  private List<Row> claim(String queue, int share, long worker) throws SQLException {
    Place from = dialect.leavesDeadEntries() ? fronts.start(session, queue) : Place.FRONT;
    List<Row> rows = dialect.claim(session, queue, from, share, MOST_BYTES_CLAIMED, worker, now);
    // A character is at most three bytes.
    if (rows.size() < share
        && rows.stream().mapToLong(row -> ((String) row.spec().payload).length()).sum() * 3
            < MOST_BYTES_CLAIMED) {
      exhausted.add(queue);
    }
    fronts.claimed(queue, rows, exhausted.contains(queue));
    return rows;
  }

  @Override
  public boolean mayHaveReady(String queue) {
    return !exhausted.contains(queue);
  }

  @Override
  public List<Row> peek(Collection<Long> ids) {
    return rows("peek", ids);
  }

  @Override
  public List<Row> lock(Collection<Long> ids) {
    return rows("lock", ids);
  }

  @Override
  public List<Row> tryLock(Collection<Long> ids) {
    return rows("try-lock", ids);
  }

  private List<Row> rows(String statement, Collection<Long> ids) {
    return ids.isEmpty()
        ? List.of()
        : call(() -> session.query(statement, Rows.reader(), dialect.setOfIds(ids)));
  }

  @Override
  public List<Row> first(Line line, long until, int limit) {
    return call(
        () ->
            session.query(
                "first", Rows.reader(), Rows.code(line.state()), line.queue(), until, limit));
  }

  @Override
  public List<Long> apply(List<Row> changed) {
    return call(() -> dialect.apply(session, Rows.longs(changed, Row::id), Rows.toApply(changed)));
  }

  @Override
  public void delete(List<Row> rows) {
    unlessEmpty(
        rows, () -> session.execute("delete", dialect.setOfIds(Lists.transform(rows, Row::id))));
  }

  @Override
  public List<Key> peekKeys(Collection<String> names) {
    return names.isEmpty()
        ? List.of()
        : call(() -> session.query("peek-keys", Rows.KEY, dialect.setOfNames(names)));
  }

  @Override
  public void putKeys(List<Key> keys) {
    unlessEmpty(
        keys,
        () ->
            dialect.forEachRow(
                session,
                "put-keys",
                Rows.texts(keys, Key::name),
                Rows.longs(keys, Key::counter),
                Rows.longs(keys, Key::time),
                Rows.texts(keys, Key::text)));
  }

  @Override
  public void deleteKeys(Collection<String> names) {
    unlessEmpty(names, () -> session.execute("delete-keys", dialect.setOfNames(names)));
  }

  @Override
  public void announce(String queue, long due) {
    news.heard(queue, due);
  }

  @Override
  public void announceChange() {
    news.heardOfChange();
  }
}
