package dev.siding.internal.jdbc;

import dev.siding.internal.jdbc.connection.Session;
import java.sql.SQLException;

/**
 * Finds one store's tables in a database. The scripts that make them are the resources {@code
 * dev/siding/jdbc/BACKEND/N.sql}, which {@link SchemaMigrator} runs.
 */
public interface Schema {
  /** Changes what must be changed in the database before jobs are kept in it. */
  default void prepare(Session session) throws SQLException {}

  boolean hasTables(Session session) throws SQLException;

  /** Keeps other processes from migrating until this transaction ends. */
  void lockForMigration(Session session) throws SQLException;

  /** Learns which store this is, once its tables are in the current format. */
  default void identify(Session session) throws SQLException {}

  /**
   * Whether a caller's session leads to this store. It must leave the caller's transaction usable.
   */
  boolean isSameStore(Session session) throws SQLException;
}
