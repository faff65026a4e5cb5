package dev.siding.internal.jdbc;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.jdbc.connection.SqlCallable;
import java.sql.SQLException;

/** Carries the driver's error through the engine's code. */
final class UncheckedSqlException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final SQLException error;

  private UncheckedSqlException(SQLException error) {
    super(null, error, false, false);
    this.error = error;
  }

  /** For SQL that the engine calls. */
  @CanIgnoreReturnValue
  static <T> T unchecked(SqlCallable<T> sql) {
    try {
      return sql.call();
    } catch (SQLException e) {
      throw new UncheckedSqlException(e);
    }
  }

  /** For a call into the engine. */
  @CanIgnoreReturnValue
  static <T> T checked(SqlCallable<T> engine) throws SQLException {
    try {
      return engine.call();
    } catch (UncheckedSqlException e) {
      throw e.error;
    }
  }
}
