package dev.siding.internal.jdbc;

import dev.siding.QueueException;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.sql.SQLException;

/** The databases, and what can be known of each without its driver. */
enum DatabaseType {
  SQLITE("sqlite", "SQLite", "jdbc:sqlite:", "org.sqlite.JDBC", "org.xerial:sqlite-jdbc"),
  POSTGRES(
      "postgres",
      "PostgreSQL",
      "jdbc:postgresql:",
      "org.postgresql.Driver",
      "org.postgresql:postgresql");

  final String backend;
  final String title;
  final String scheme;
  private final String driverClass;
  private final String dependency;

  DatabaseType(String backend, String title, String scheme, String driverClass, String dependency) {
    this.backend = backend;
    this.title = title;
    this.scheme = scheme;
    this.driverClass = driverClass;
    this.dependency = dependency;
  }

  java.sql.Driver driver() {
    try {
      return Class.forName(driverClass)
          .asSubclass(java.sql.Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new QueueException(
          "The "
              + backend
              + " backend needs its JDBC driver. Add the dependency "
              + dependency
              + ".",
          e);
    }
  }

  Dialect dialect(Settings settings) {
    driver();
    return this == SQLITE ? new Sqlite(settings) : new Postgres(settings);
  }

  void check(Connection connection, String source) throws SQLException {
    String actual = connection.getMetaData().getDatabaseProductName();
    if (!actual.equals(title)) {
      throw new QueueException(
          "The backend is " + backend + ", but " + source + " leads to " + actual + ".");
    }
  }
}
