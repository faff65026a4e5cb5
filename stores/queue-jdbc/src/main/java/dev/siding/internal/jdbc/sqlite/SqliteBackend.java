package dev.siding.internal.jdbc.sqlite;

import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.JdbcBackend;
import dev.siding.internal.jdbc.connection.DatabaseType;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.nio.file.Files;
import java.nio.file.Path;

/** {@code siding.backend=sqlite}. */
public final class SqliteBackend extends JdbcBackend {
  static final DatabaseType TYPE =
      new DatabaseType(
          "sqlite",
          "SQLite",
          "jdbc:sqlite:",
          "org.sqlite.JDBC",
          "org.sqlite.SQLiteConnection",
          "org.xerial:sqlite-jdbc");

  static final String DEFAULT_URL = "jdbc:sqlite:siding.db";

  public SqliteBackend() {
    super(TYPE);
  }

  @Override
  protected Dialect dialect(Settings settings) {
    if (settings.find(Setting.SCHEMA).isPresent()) {
      throw settings.invalid(
          Setting.SCHEMA, "means nothing on SQLite. Give each application a file of its own");
    }
    return new SqliteDialect(Setting.storeTimeout(settings));
  }

  @Override
  public void checkExists(Settings settings) {
    String url = settings.find(Setting.URL).orElse(DEFAULT_URL);
    String file = url.replaceFirst("(?i)^jdbc:sqlite:(file:)?", "").replaceFirst("\\?.*", "");
    if (!file.equals(url.replaceFirst("\\?.*", "")) && !Files.isRegularFile(Path.of(file))) {
      throw new QueueException(
          "There is no SQLite file at "
              + Text.printable(Path.of(file).toAbsolutePath().toString())
              + ". Check the path, or make one with: siding migrate --create");
    }
  }
}
