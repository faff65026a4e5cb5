package dev.siding.internal.jdbc;

import dev.siding.internal.support.Text;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What in a PostgreSQL server is holding the queue up, in sentences. */
final class PostgresTrouble {
  private PostgresTrouble() {}

  static List<String> of(Session session) throws SQLException {
    List<String> causes = new ArrayList<>();
    if (!session.query("waits-for-standby", row -> true).isEmpty()) {
      causes.add(
          "Commits are waiting for a synchronous standby of PostgreSQL. Bring it back, or take it"
              + " out of synchronous_standby_names.");
    }
    causes.addAll(
        session.query(
            "old-snapshots",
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
