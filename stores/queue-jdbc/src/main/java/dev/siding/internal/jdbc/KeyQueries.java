package dev.siding.internal.jdbc;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The standard statements on keys and lists. A dialect overrides those that its database needs
 * written otherwise, or can run faster. The methods follow {@link Transaction} and {@link
 * StoreReader}.
 */
public class KeyQueries {

  private static final String SELECT =
      "SELECT name, counter, stamp, detail FROM siding_keys WHERE name = ANY (?)";

  private static final String PAGE =
      """
      SELECT name, counter, stamp, detail FROM siding_keys
      WHERE name >= ? AND name < ? AND name <> ? ORDER BY name LIMIT ?
      """;

  private static final String PUT =
      """
      INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?)
      ON CONFLICT (name) DO UPDATE
      SET counter = excluded.counter, stamp = excluded.stamp, detail = excluded.detail
      """;

  private static final String INSERT_IF_ABSENT =
      "INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?) ON CONFLICT DO"
          + " NOTHING";

  private static final String RENEW =
      """
      INSERT INTO siding_keys (name, counter, stamp, detail) VALUES (?, ?, ?, ?)
      ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, detail = excluded.detail
      """;

  private static final String ENTRIES =
      """
      SELECT name, place, id FROM siding_links
      WHERE name = ? AND (place, id) > (?, ?) ORDER BY place, id LIMIT ?
      """;

  private static final String ADD_ENTRY =
      "INSERT INTO siding_links (name, place, id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";

  private final Dialect dialect;

  protected KeyQueries(Dialect dialect) {
    this.dialect = dialect;
  }

  SqlCallable<List<KeyRecord>> select(Session session, Collection<String> names)
      throws SQLException {
    return session.send(SELECT, RowMappers.KEY, session.nameSet(names));
  }

  /** As {@link #select}, outside a transaction. */
  List<KeyRecord> find(Session session, Collection<String> names) throws SQLException {
    return session.read(SELECT, RowMappers.KEY, session.nameSet(names));
  }

  List<KeyRecord> page(Session session, String prefix, String after, int limit)
      throws SQLException {
    String first = after.isEmpty() ? prefix : after;
    return session.read(PAGE, RowMappers.KEY, first, KeyRecord.endOf(prefix), after, limit);
  }

  /** All the keys with this prefix, as of this time. */
  StoreReader.Snapshot snapshot(Session session, long now, String prefix) throws SQLException {
    List<KeyRecord> keys =
        session.query(PAGE, RowMappers.KEY, prefix, KeyRecord.endOf(prefix), "", Integer.MAX_VALUE);
    return new StoreReader.Snapshot(now, List.of(), keys);
  }

  protected void put(Session session, List<KeyRecord> keys) throws SQLException {
    session.batch(PUT, keys, KeyQueries::bindKey);
  }

  /**
   * Returns those that were there already. A database with row locks overrides it to lock those,
   * and outside a caller's transaction to wait only briefly for a locked key.
   */
  protected List<KeyRecord> insertIfAbsent(Session session, List<KeyRecord> keys)
      throws SQLException {
    int[] counts = session.batch(INSERT_IF_ABSENT, keys, KeyQueries::bindKey);
    List<String> existing =
        IntStream.range(0, keys.size())
            .filter(i -> counts[i] == 0)
            .mapToObj(i -> keys.get(i).name())
            .toList();
    return existing.isEmpty() ? List.of() : select(session, existing).call();
  }

  /** Writes a lease's key, and returns its time: the database's, if the key's is 0. */
  protected long renew(Session session, KeyRecord key) throws SQLException {
    return dialect.inTransaction(
        session,
        now -> {
          long time = key.time() == 0 ? now.call() : key.time();
          session.execute(RENEW, key.name(), key.counter(), time, key.text());
          return time;
        });
  }

  void delete(Session session, Collection<String> names) throws SQLException {
    session.write("DELETE FROM siding_keys WHERE name = ANY (?)", session.nameSet(names));
  }

  /**
   * Returns the names of those deleted. A database with row locks overrides it to skip locked keys.
   */
  protected SqlCallable<List<String>> tryDelete(Session session, List<KeyRecord> keys)
      throws SQLException {
    int[] counts =
        session.batch(
            "DELETE FROM siding_keys WHERE name = ? AND counter = ?",
            keys,
            (statement, key) -> Session.bind(statement, key.name(), key.counter()));
    return () ->
        IntStream.range(0, keys.size())
            .filter(i -> counts[i] > 0)
            .mapToObj(i -> keys.get(i).name())
            .toList();
  }

  /** For each entry given, up to so many that come after it on its list. */
  protected SqlCallable<List<ListEntry>> entries(Session session, Map<ListEntry, Integer> limits)
      throws SQLException {
    List<ListEntry> found =
        session.queryEach(
            ENTRIES,
            RowMappers.ENTRY,
            limits.keySet(),
            (statement, after) ->
                Session.bind(
                    statement, after.name(), after.order(), after.id(), limits.get(after)));
    return () -> found;
  }

  /** As {@link #entries}, for one list and outside a transaction. */
  List<ListEntry> findEntries(Session session, ListEntry after, int limit) throws SQLException {
    return session.read(ENTRIES, RowMappers.ENTRY, after.name(), after.order(), after.id(), limit);
  }

  protected void addEntries(Session session, List<ListEntry> entries) throws SQLException {
    session.batch(ADD_ENTRY, entries, KeyQueries::bindEntry);
  }

  protected void removeEntries(Session session, List<ListEntry> entries) throws SQLException {
    String sql = "DELETE FROM siding_links WHERE name = ? AND place = ? AND id = ?";
    session.batch(sql, entries, KeyQueries::bindEntry);
  }

  private static void bindKey(PreparedStatement statement, KeyRecord key) throws SQLException {
    Session.bind(statement, key.name(), key.counter(), key.time(), key.text());
  }

  private static void bindEntry(PreparedStatement statement, ListEntry entry) throws SQLException {
    Session.bind(statement, entry.name(), entry.order(), entry.id());
  }
}
