package dev.siding.internal.jdbc.connection;

import java.sql.SQLException;
import java.util.function.Function;

/** Work that may fail as JDBC does. */
public interface SqlCallable<T> {
  T call() throws SQLException;

  default <R> SqlCallable<R> then(Function<T, R> next) {
    return () -> next.apply(call());
  }
}
