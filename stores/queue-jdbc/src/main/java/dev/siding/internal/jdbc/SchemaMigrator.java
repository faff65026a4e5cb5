package dev.siding.internal.jdbc;

import static dev.siding.internal.jdbc.UncheckedSqlException.checked;
import static dev.siding.internal.jdbc.UncheckedSqlException.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.jdbc.connection.DatabaseType;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.migration.Migration;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Log;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** Creates and migrates the tables. */
record SchemaMigrator(DatabaseType type, Dialect dialect) {
  static final int FORMAT = 2;

  /** The script that makes one format from the one before. */
  static String script(DatabaseType type, int format) {
    String name = "/dev/siding/jdbc/" + type.backend() + "/" + format + ".sql";
    try {
      return Resources.toString(Resources.getResource(SchemaMigrator.class, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Takes no lock and needs no right to create tables if the format is current. */
  void migrate(Session session) throws SQLException {
    int found = format(session);
    if (found == FORMAT) {
      return;
    }
    if (found == 1) {
      awaitOldWorkers(session);
    }
    for (int tries = 0; ; tries++) {
      try {
        upgrade(session);
        return;
      } catch (SQLException e) {
        if (found == 0
            || dialect.driver().classify(e, false) != StoreException.Kind.BUSY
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

  private void awaitOldWorkers(Session session) throws SQLException {
    KeyQueries keys = dialect.keyQueries();
    checked(
        () -> {
          Migration.awaitOldWorkers(
              prefix ->
                  unchecked(() -> keys.snapshot(session, dialect.now(session).call(), prefix)));
          return true;
        });
  }

  private void upgrade(Session session) throws SQLException {
    dialect.inTransaction(
        session,
        now -> {
          dialect.schema().lockForMigration(session);
          for (int next = format(session) + 1; next <= FORMAT; next++) {
            for (String statement : statements(script(type, next))) {
              session.executeNative(statement);
            }
          }
          return FORMAT;
        });
  }

  private static List<String> statements(String script) {
    String withoutComments =
        script.lines().filter(line -> !line.startsWith("--")).collect(Collectors.joining("\n"));
    return Splitter.onPattern(";(\\R|$)")
        .trimResults()
        .omitEmptyStrings()
        .splitToList(withoutComments);
  }

  /** 0 if there are no tables. */
  int format(Session session) throws SQLException {
    if (!dialect.schema().hasTables(session)) {
      return 0;
    }
    List<Long> versions = session.query("SELECT version FROM siding_format", Session.FIRST_LONG);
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
