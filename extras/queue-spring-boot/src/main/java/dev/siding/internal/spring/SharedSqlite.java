package dev.siding.internal.spring;

import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.spi.BackendContext;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.sqlite.SQLiteConfig.TransactionMode;
import org.sqlite.SQLiteConnection;

/**
 * Jobs in the application's own SQLite file. A transaction that has read cannot write once another
 * connection has written, and even an idle worker writes. Taking the write lock at the beginning
 * prevents that, but fails any transaction that is begun inside another, so the user must choose
 * it.
 */
final class SharedSqlite {
  private static final String MODE = "transaction_mode=IMMEDIATE";
  private static final String OWN_FILE =
      "\nOr give the jobs a file of their own, to which a push goes just after your commit. Jobs"
          + " that are stored already do not move:\n  siding.url=jdbc:sqlite:jobs.db";

  private record Facts(String url, TransactionMode mode, boolean autoCommit) {}

  private SharedSqlite() {}

  static void check(BackendContext backend, ApplicationContext context) {
    String url = backend.settings().find(Setting.URL).orElse("");
    String named = url.replaceFirst("(?i)^jdbc:sqlite:(file:)?", "");
    DataSource source =
        backend.dataSource() != null || named.equals(url)
            ? backend.dataSource()
            : context.getBeanProvider(DataSource.class).getIfUnique();
    if (source == null) {
      return;
    }
    Facts facts =
        factsOf(source, backend.dataSource() != null ? null : named.replaceFirst("\\?.*", ""));
    if (facts != null) {
      checkMode(facts);
      if (OptionalDependency.SPRING_JDBC.isPresent) {
        SqliteUnlocker.install(source, context);
      }
    }
  }

  /** Null unless it leads to a SQLite file, and to {@code onlyFile} if one is given. */
  private static @Nullable Facts factsOf(DataSource source, @Nullable String onlyFile) {
    try (Connection connection = source.getConnection()) {
      String file = connection.isWrapperFor(SQLiteConnection.class) ? fileOf(connection) : "";
      return file.isEmpty() || (onlyFile != null && !isSameFile(file, onlyFile))
          ? null
          : new Facts(
              connection.getMetaData().getURL(),
              connection.unwrap(SQLiteConnection.class).getConnectionConfig().getTransactionMode(),
              connection.getAutoCommit());
    } catch (SQLException | IOException | RuntimeException e) {
      // The store says so itself if it needs this DataSource, and otherwise it is not Siding's.
      return null;
    }
  }

  private static String fileOf(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet main = statement.executeQuery("PRAGMA database_list")) {
      return main.next() ? main.getString("file") : "";
    }
  }

  private static boolean isSameFile(String one, String other) throws IOException {
    return new File(one).getCanonicalFile().equals(new File(other).getCanonicalFile());
  }

  private static void checkMode(Facts facts) {
    if (facts.mode() == TransactionMode.DEFERRED) {
      String url = facts.url();
      throw new QueueException(
          "The jobs would be in the application's SQLite file, where a worker's write breaks any"
              + " transaction that has read and not yet written. "
              // Parameters are not shown, since one may be a password.
              + (url.contains("?")
                  ? "Add this to the end of spring.datasource.url:\n  &" + MODE
                  : "Have transactions take turns:\n  spring.datasource.url=" + url + "?" + MODE)
              + OWN_FILE);
    }
    if (!facts.autoCommit()) {
      throw new QueueException(
          "With "
              + MODE
              + " and auto-commit off, an idle connection keeps the SQLite file locked, and no job"
              + " would run. Set:\n  spring.datasource.hikari.auto-commit=true"
              + OWN_FILE);
    }
  }
}
