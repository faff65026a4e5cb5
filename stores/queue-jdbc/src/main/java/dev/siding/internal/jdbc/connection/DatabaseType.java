package dev.siding.internal.jdbc.connection;

import dev.siding.QueueException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;

/**
 * What can be known of a database without its driver, which the application may not have.
 *
 * @param backend its name in {@code siding.backend}, and the folder of its migration scripts
 * @param product its name in the driver's metadata, and in messages
 * @param connectionClass what a pool's connection unwraps to
 * @param dependency the Maven coordinates of the driver
 */
public record DatabaseType(
    String backend,
    String product,
    String scheme,
    String driverClass,
    String connectionClass,
    String dependency) {

  /** Refuses, naming the dependency to add, if the application has no driver. */
  public Driver loadDriver() {
    try {
      return Class.forName(driverClass).asSubclass(Driver.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw missingDriver(e);
    }
  }

  Class<?> loadConnectionClass() {
    try {
      return Class.forName(connectionClass);
    } catch (ClassNotFoundException e) {
      throw missingDriver(e);
    }
  }

  private QueueException missingDriver(Exception cause) {
    return new QueueException(
        "The %s backend needs its JDBC driver. Add the dependency %s."
            .formatted(backend, dependency),
        cause);
  }

  /** Refuses a connection to another kind of database. */
  public void check(Connection connection, String source) throws SQLException {
    String actual = connection.getMetaData().getDatabaseProductName();
    if (!actual.equals(product)) {
      throw new QueueException(
          "The backend is " + backend + ", but " + source + " leads to " + actual + ".");
    }
  }
}
