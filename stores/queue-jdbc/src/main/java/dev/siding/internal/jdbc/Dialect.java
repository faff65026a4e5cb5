package dev.siding.internal.jdbc;

import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.StoreException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Properties;

/** How one database differs from the other, beyond the text of its statements. */
interface Dialect {
  /** One try at running a statement. */
  interface Execution<T> {
    T run() throws SQLException;
  }

  String sql(String name);

  /** The driver's settings for connections that Siding opens itself. */
  Properties connectionProperties(String url);

  /** Learns about the database at start-up, and refuses one that is unsafe. */
  void inspect(Session session) throws SQLException;

  /** Changes what must be changed in the database before jobs are kept in it. */
  default void prepare(Session session) throws SQLException {}

  boolean hasTables(Session session) throws SQLException;

  /** Learns which store this is, once its tables are in the current format. */
  default void identify(Session session) throws SQLException {}

  /** Whether a caller's session leads to the store that was {@linkplain #identify identified}. */
  boolean isSameStore(Session session) throws SQLException;

  /** Readies a statement for this session's kind of connection. */
  default void configure(PreparedStatement statement, String sql, Session session)
      throws SQLException {}

  default <T> T execute(Execution<T> execution) throws SQLException {
    return execution.run();
  }

  /** The statement for a read outside a transaction. Its last result is the one that counts. */
  default String sqlToRead(String name) {
    return sql(name);
  }

  /** Begins a transaction that writes, and returns the database's time. */
  long begin(Session session) throws SQLException;

  /** Called once for each {@link #begin} that returned, when its transaction is over. */
  default void ended() {}

  long now(Session session) throws SQLException;

  /** Keeps other processes from migrating until this transaction ends. */
  default void lockSchema(Session session) throws SQLException {}

  Object setOfIds(Collection<Long> ids);

  Object setOfNames(Collection<String> names);

  /** Whether {@link #insert} can add the database's time, and so needs no transaction. */
  boolean stamps(int rows);

  void insert(Session session, Object[] columns, boolean stamp) throws SQLException;

  /** Runs a statement for each row of these arrays. */
  void forEachRow(Session session, String name, Object... columns) throws SQLException;

  /** Claims from one queue, from this place on, and stops once it has so many bytes of JSON. */
  List<JobRow> claim(
      Session session, String queue, Cursor from, int most, long bytes, long worker, long now)
      throws SQLException;

  /** As {@link #forEachRow}, for a statement that returns rows. */
  <T> List<T> queryEachRow(
      Session session, String name, Session.Reader<T> reader, Object... columns)
      throws SQLException;

  /** Runs "take-keys". Outside a caller's transaction, it waits only briefly for a held key. */
  default List<KeyRecord> takeKeys(Session session, Object[] columns) throws SQLException {
    return queryEachRow(session, "take-keys", Rows.KEY, columns);
  }

  /** The open transactions that may be inserting this job, as names that are not used again. */
  default List<String> inserting(Session session, long id) throws SQLException {
    return List.of();
  }

  /** As {@link Transaction#lockKeys}, without reading them. */
  default boolean lockNames(Session session, Collection<String> names, boolean wait)
      throws SQLException {
    return true;
  }

  /** Runs "apply" for each row, and returns those of the ids that it left alone. */
  List<Long> apply(Session session, long[] ids, Object[] columns) throws SQLException;

  /** Writes a lease's key, and returns its time: the database's, if the key's is 0. */
  long renew(Session session, KeyRecord key) throws SQLException;

  /** Whether deleted rows stay in an index for a while, so that claims must step over them. */
  boolean leavesDeadEntries();

  /** Starts to hear of other processes' writes on a session that is kept for that. */
  Hearing hear(Session session) throws SQLException;

  /** As {@link SharedStore.Watch#await}. */
  interface Hearing {
    List<String> await(Duration longest) throws SQLException;

    default void stop() throws SQLException {}
  }

  boolean publishes();

  default void publish(Session session, String message) throws SQLException {}

  Duration pollInterval();

  /** {@code committing} says that the statement, had it gone through, would have committed. */
  StoreException.Kind classify(SQLException error, boolean committing);

  /**
   * Whether the database gave up a transaction in favour of another, so that it can simply run
   * again.
   */
  default boolean isConflict(SQLException error) {
    return false;
  }
}
