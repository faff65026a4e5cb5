package dev.siding.internal.jdbc;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.migration.Migration;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Log;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Creates and migrates the tables. */
final class Schema {
  static final int FORMAT = 2;

  private Schema() {}

  /** Takes no lock and needs no right to create tables if the format is current. */
  static void migrate(Session session, DatabaseType type) throws SQLException {
    int found = format(session);
    if (found == FORMAT) {
      return;
    }
    if (found == 1) {
      try {
        Migration.awaitOldWorkers(prefix -> survey(session, prefix));
      } catch (JdbcTransaction.Failure failure) {
        throw failure.error;
      }
    }
    for (int tries = 0; ; tries++) {
      try {
        upgrade(session, type);
        return;
      } catch (SQLException e) {
        if (found == 0
            || session.dialect.classify(e, false) != StoreException.Kind.BUSY
            || Thread.currentThread().isInterrupted()) {
          throw e;
        }
        if (tries % 10 == 0) {
          Log.warn("The migration to format 2 waits for a transaction that uses Siding's tables.");
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      }
    }
  }

  private static void upgrade(Session session, DatabaseType type) throws SQLException {
    session.inTransaction(
        now -> {
          session.dialect.lockSchema(session);
          for (int next = format(session) + 1; next <= FORMAT; next++) {
            for (String statement : Statements.split(Statements.migration(type, next))) {
              session.run(statement, row -> true);
            }
          }
          return FORMAT;
        });
  }

  private static StoreReader.Snapshot survey(Session session, String prefix) {
    try {
      return new StoreReader.Snapshot(
          session.dialect.now(session),
          List.of(),
          session.query("keys", Rows.KEY, prefix, KeyRecord.endOf(prefix), "", Integer.MAX_VALUE));
    } catch (SQLException e) {
      throw new JdbcTransaction.Failure(e);
    }
  }

  /** 0 if there are no tables. */
  static int format(Session session) throws SQLException {
    if (!session.dialect.hasTables(session)) {
      return 0;
    }
    List<Long> versions = session.query("format", Session.FIRST_LONG);
    if (versions.size() != 1) {
      throw new QueueException(
          "The table siding_format must have one row, but has "
              + versions.size()
              + ". Restore its row, or drop Siding's tables.");
    }
    if (versions.get(0) > FORMAT) {
      throw new QueueException(
          "Siding's tables are in format "
              + versions.get(0)
              + ", and this version knows only up to "
              + FORMAT
              + ". Upgrade Siding.");
    }
    return versions.get(0).intValue();
  }
}
