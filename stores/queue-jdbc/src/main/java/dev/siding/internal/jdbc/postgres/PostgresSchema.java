package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.Schema;
import dev.siding.internal.jdbc.connection.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** Finds the tables in the catalog, and tells them from others of the same names. */
final class PostgresSchema implements Schema {
  /** Unlike a lookup by name, this sees tables made while the transaction waited for its lock. */
  private static final String HAS_TABLES =
      """
      SELECT 1 FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
      WHERE relname = 'siding_format' AND nspname = ?
      """;

  private static final String LOCK =
      """
      SELECT set_config('lock_timeout', '60s', true), pg_advisory_xact_lock(126892050673255)
      """;

  private static final String HAS_IDENTITY =
      """
      SELECT 1 FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
        JOIN pg_namespace ON pg_namespace.oid = relnamespace
      WHERE attname = 'identity' AND relname = 'siding_format' AND nspname = ?
      """;

  /**
   * A copy has the same identity, but is in another database or was restored into another table.
   */
  private static final String IDENTITY =
      "SELECT concat_ws('/', identity, current_database(), tableoid) FROM siding_format";

  private final Supplier<SchemaName> schema;
  private volatile List<String> identity = List.of();
  private volatile int lockOffset;

  PostgresSchema(Supplier<SchemaName> schema) {
    this.schema = schema;
  }

  @Override
  public boolean hasTables(Session session) throws SQLException {
    return session.exists(HAS_TABLES, schema.get().name());
  }

  @Override
  public void lockForMigration(Session session) throws SQLException {
    session.execute(LOCK);
    // IF NOT EXISTS would need the right to create schemas even if this one is there.
    if (!session.exists("SELECT 1 FROM pg_namespace WHERE nspname = ?", schema.get().name())) {
      session.executeNative("CREATE SCHEMA " + schema.get().quoted());
    }
    // For the scripts that make the tables, which name no schema.
    session.execute("SELECT set_config('search_path', ?, true)", schema.get().quoted());
  }

  @Override
  public void identify(Session session) throws SQLException {
    identity = session.query(IDENTITY, Session.FIRST_TEXT);
    lockOffset = session.queryOne("SELECT lock_offset FROM siding_format", row -> row.getInt(1));
  }

  /** An error would abort the caller's transaction, so only a table that exists is read. */
  @Override
  public boolean isSameStore(Session session) throws SQLException {
    return session.exists(HAS_IDENTITY, schema.get().name())
        && session.query(IDENTITY, Session.FIRST_TEXT).equals(identity);
  }

  /** Keeps this store's advisory locks apart from those of others in the database. */
  int lockOffset() {
    return lockOffset;
  }
}
