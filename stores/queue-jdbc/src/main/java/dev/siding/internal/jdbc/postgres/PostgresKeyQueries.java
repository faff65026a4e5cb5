package dev.siding.internal.jdbc.postgres;

import static dev.siding.internal.jdbc.postgres.Columns.longs;
import static dev.siding.internal.jdbc.postgres.Columns.texts;

import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Ints;
import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.KeyQueries;
import dev.siding.internal.jdbc.RowMappers;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** The statements on keys and lists that PostgreSQL can run for a whole batch at once. */
final class PostgresKeyQueries extends KeyQueries {
  private static final String PUT =
      """
      INSERT INTO siding_keys (name, counter, stamp, detail)
      SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::text[])
      ON CONFLICT (name) DO UPDATE
      SET counter = excluded.counter, stamp = excluded.stamp, detail = excluded.detail
      """;

  /** The stamp that {@link #INSERT_IF_ABSENT} writes into a key that exists. */
  private static final long EXISTED = -1;

  /** Writing a key that exists locks it, and returns it as it was but for the mark in its stamp. */
  private static final String INSERT_IF_ABSENT =
      """
      INSERT INTO siding_keys (name, counter, stamp, detail)
      SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::text[])
      ON CONFLICT (name) DO UPDATE SET stamp = -1
      RETURNING name, counter, stamp, detail
      """;

  /** Waits long enough for a transaction of Siding's own. One that takes longer is a caller's. */
  private static final String OWN_INSERT_IF_ABSENT =
      Session.together(
          "SELECT set_config('lock_timeout', '10ms', true)",
          INSERT_IF_ABSENT,
          "SET LOCAL lock_timeout = '1s'");

  private static final String RENEW =
      """
      INSERT INTO siding_keys (name, counter, stamp, detail)
      VALUES (?, ?, coalesce(nullif(?, 0), (extract(epoch FROM clock_timestamp()) * 1000000)::bigint), ?)
      ON CONFLICT (name) DO UPDATE SET stamp = excluded.stamp, detail = excluded.detail
      RETURNING stamp
      """;

  private static final String TRY_DELETE =
      """
      DELETE FROM siding_keys WHERE ctid = ANY (ARRAY(
        SELECT found.tid FROM unnest(?::text[], ?::bigint[]) AS old (name, counter), LATERAL (
          SELECT ctid AS tid FROM siding_keys
          WHERE name = old.name AND counter = old.counter FOR UPDATE SKIP LOCKED
        ) AS found
      ))
      RETURNING name
      """;

  static final String ENTRIES =
      """
      SELECT found.* FROM unnest(?::text[], ?::bigint[], ?::bigint[], ?::int[]) AS after (name, place, id, most),
      LATERAL (
        SELECT name, place, id FROM siding_links
        WHERE name = after.name AND (place, id) > (after.place, after.id)
        ORDER BY place, id LIMIT after.most
      ) AS found
      """;

  private static final String ADD_ENTRIES =
      """
      INSERT INTO siding_links (name, place, id)
      SELECT * FROM unnest(?::text[], ?::bigint[], ?::bigint[]) ON CONFLICT DO NOTHING
      """;

  private static final String REMOVE_ENTRIES =
      """
      DELETE FROM siding_links WHERE ctid = ANY (ARRAY(
        SELECT found.tid FROM unnest(?::text[], ?::bigint[], ?::bigint[]) AS old (name, place, id), LATERAL (
          SELECT ctid AS tid FROM siding_links
          WHERE name = old.name AND place = old.place AND id = old.id OFFSET 0
        ) AS found
      ))
      """;

  PostgresKeyQueries(Dialect dialect) {
    super(dialect);
  }

  @Override
  protected void put(Session session, List<KeyRecord> keys) throws SQLException {
    session.write(PUT, keyColumns(keys));
  }

  @Override
  protected List<KeyRecord> insertIfAbsent(Session session, List<KeyRecord> keys)
      throws SQLException {
    String sql = session.callers ? INSERT_IF_ABSENT : OWN_INSERT_IF_ABSENT;
    return session.query(sql, RowMappers.KEY, keyColumns(keys)).stream()
        .filter(key -> key.time() == EXISTED)
        .map(key -> new KeyRecord(key.name(), key.counter(), 0, key.text()))
        .toList();
  }

  @Override
  protected long renew(Session session, KeyRecord key) throws SQLException {
    return session.queryOne(
        RENEW, Session.FIRST_LONG, key.name(), key.counter(), key.time(), key.text());
  }

  @Override
  protected SqlCallable<List<String>> tryDelete(Session session, List<KeyRecord> keys)
      throws SQLException {
    return session.send(
        TRY_DELETE,
        Session.FIRST_TEXT,
        texts(keys, KeyRecord::name),
        longs(keys, KeyRecord::counter));
  }

  @Override
  protected SqlCallable<List<ListEntry>> entries(Session session, Map<ListEntry, Integer> limits)
      throws SQLException {
    return session.send(ENTRIES, RowMappers.ENTRY, pageColumns(limits));
  }

  @Override
  protected void addEntries(Session session, List<ListEntry> entries) throws SQLException {
    session.write(ADD_ENTRIES, entryColumns(entries));
  }

  @Override
  protected void removeEntries(Session session, List<ListEntry> entries) throws SQLException {
    session.write(REMOVE_ENTRIES, entryColumns(entries));
  }

  /** The parameters of {@link #ENTRIES}. */
  static Object[] pageColumns(Map<ListEntry, Integer> limits) {
    return ObjectArrays.concat(
        entryColumns(List.copyOf(limits.keySet())), (Object) Ints.toArray(limits.values()));
  }

  private static Object[] keyColumns(List<KeyRecord> keys) {
    return new Object[] {
      texts(keys, KeyRecord::name),
      longs(keys, KeyRecord::counter),
      longs(keys, KeyRecord::time),
      texts(keys, KeyRecord::text)
    };
  }

  private static Object[] entryColumns(List<ListEntry> entries) {
    return new Object[] {
      texts(entries, ListEntry::name),
      longs(entries, ListEntry::order),
      longs(entries, ListEntry::id)
    };
  }
}
