package dev.siding.internal.jdbc.connection;

import java.sql.SQLException;

/** Work that may fail as JDBC does. */
public interface SqlCallable<T> {
  T call() throws SQLException;
}
