package dev.siding.internal.jdbc.postgres;

import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.support.Text;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What in a PostgreSQL server is holding the queue up, in sentences. */
final class PostgresDiagnostics {
  private static final String WAITS_FOR_STANDBY =
      """
      SELECT 1 FROM pg_stat_activity
      WHERE datname = current_database() AND wait_event = 'SyncRep'
        AND query_start < clock_timestamp() - interval '2 seconds' LIMIT 1
      """;

  /** Another user's session hides its times, but not how many transactions behind it is. */
  private static final String OLD_SNAPSHOTS =
      """
      SELECT pid, concat_ws(', ', usename, nullif(application_name, '')),
        extract(epoch FROM clock_timestamp() - xact_start)::bigint
      FROM pg_stat_activity
      WHERE datname = current_database() AND coalesce(backend_xmin, backend_xid) IS NOT NULL AND usename IS NOT NULL
        AND (xact_start < clock_timestamp() - interval '1 minute' OR age(coalesce(backend_xmin, backend_xid)) > 10000)
      ORDER BY xact_start LIMIT 3
      """;

  private PostgresDiagnostics() {}

  /** Marks a read-only connection, so that its pool replaces it. */
  static boolean isWritable(Session session) throws SQLException {
    String sql = "SELECT current_setting('transaction_read_only')::boolean";
    if (session.queryOne(sql, row -> row.getBoolean(1))) {
      session.condition = Session.Condition.READ_ONLY;
    }
    return session.condition == Session.Condition.SOUND;
  }

  static List<String> causesOfDelay(Session session) throws SQLException {
    List<String> causes = new ArrayList<>();
    if (session.exists(WAITS_FOR_STANDBY)) {
      causes.add(
          "Commits are waiting for a synchronous standby of PostgreSQL. Bring it back, or take it"
              + " out of synchronous_standby_names.");
    }
    causes.addAll(
        session.query(
            OLD_SNAPSHOTS,
            row ->
                "PostgreSQL session %d (%s) has held a transaction open for %s. That holds back vacuum, and the queue slows as its table bloats. End it, for example with SELECT pg_terminate_backend(%d)."
                    .formatted(
                        row.getInt(1),
                        row.getString(2),
                        row.getObject(3) == null
                            ? "a long time"
                            : Text.duration(Duration.ofSeconds(row.getLong(3))),
                        row.getInt(1))));
    return causes;
  }
}
