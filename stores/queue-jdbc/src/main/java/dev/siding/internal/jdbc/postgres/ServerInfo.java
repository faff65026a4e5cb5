package dev.siding.internal.jdbc.postgres;

import dev.siding.QueueException;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.spi.Settings;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;

/**
 * What is learnt of the server at start-up.
 *
 * @param pooled whether there is a pooler, behind which a connection is a different session from
 *     one transaction to the next
 * @param utf8 false for SQL_ASCII
 */
record ServerInfo(boolean pooled, boolean utf8, SchemaName schema) {
  /** Serves for the statements of {@link #read}, which name no table. */
  static final ServerInfo UNKNOWN = new ServerInfo(true, true, new SchemaName("public"));

  private static final int OLDEST_VERSION = 13;

  private static final String DESCRIBE =
      """
      SELECT pg_backend_pid(), current_setting('server_encoding'), current_setting('server_version_num')
      """;

  /** Refuses a server that cannot hold jobs. */
  static ServerInfo read(Session session, Settings settings) throws SQLException {
    record Facts(int pid, String encoding, int version) {}
    Facts facts =
        session.queryOne(
            DESCRIBE, row -> new Facts(row.getInt(1), row.getString(2), row.getInt(3)));
    if (!List.of("UTF8", "SQL_ASCII").contains(facts.encoding)) {
      throw new QueueException(
          "The database's encoding is "
              + facts.encoding
              + ", which cannot hold every job. Use one created with ENCODING 'UTF8'.");
    }
    int version = facts.version / 10_000;
    if (version < OLDEST_VERSION) {
      throw new QueueException(
          "Siding needs PostgreSQL " + OLDEST_VERSION + " or later, and this is " + version + ".");
    }
    boolean pooled = session.connection.unwrap(PGConnection.class).getBackendPID() != facts.pid;
    return new ServerInfo(
        pooled, facts.encoding.equals("UTF8"), SchemaName.choose(session, settings));
  }
}
