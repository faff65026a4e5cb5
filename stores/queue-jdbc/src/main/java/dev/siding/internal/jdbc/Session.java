package dev.siding.internal.jdbc;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One use of one connection. Autocommit stays on, and transactions are begun and ended in SQL: the
 * drivers' own commit() would keep SQLite's write lock, and prepare statements behind a pooler.
 */
final class Session implements AutoCloseable {
  /** Makes a value of a result's current row. */
  interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Work in a transaction, given the database's time. */
  interface Work<T> {
    T run(long now) throws SQLException;
  }

  /** What its use has shown of a connection. */
  enum Condition {
    SOUND,
    MAYBE_BROKEN,
    /** Its role lacks a right, as one that has been dropped does. */
    DENIED,
    /** Its server takes no writes, as a primary that has become a standby does. */
    READ_ONLY
  }

  /** Takes a connection that has been used. */
  interface Release {
    void release(Connection connection, Condition condition) throws SQLException;
  }

  /** Sets the parameters for one run of a batch. */
  interface Binder {
    void bind(PreparedStatement statement, int index) throws SQLException;
  }

  static final Reader<Long> FIRST_LONG = row -> row.getLong(1);

  final Connection connection;
  final Dialect dialect;

  /** Whether this is the caller's connection, of which nothing may be changed. */
  final boolean callers;

  /**
   * Whether the statement now running commits, so that losing its answer leaves the outcome
   * unknown.
   */
  boolean committing;

  Condition condition = Condition.SOUND;

  private final @Nullable Release release;
  private final Duration timeout;
  private final boolean autoCommitWas;
  private final int networkTimeoutWas;

  /** The caller's connection has no {@code release}. */
  Session(Connection connection, Dialect dialect, @Nullable Release release, Duration timeout)
      throws SQLException {
    this.connection = connection;
    this.dialect = dialect;
    this.release = release;
    this.callers = release == null;
    this.timeout = timeout;
    autoCommitWas = connection.getAutoCommit();
    networkTimeoutWas = connection.getNetworkTimeout();
    if (!callers) {
      connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
      if (!autoCommitWas) {
        connection.setAutoCommit(true);
      }
    }
  }

  <T> T inTransaction(Work<T> work) throws SQLException {
    boolean begun = false;
    try {
      long now = dialect.begin(this);
      begun = true;
      T result = work.run(now);
      committing = true;
      execute("commit");
      committing = false;
      return result;
    } catch (SQLException | RuntimeException | Error e) {
      try {
        execute("rollback");
      } catch (SQLException alreadyOver) {
        e.addSuppressed(alreadyOver);
      }
      throw e;
    } finally {
      if (begun) {
        dialect.ended();
      }
    }
  }

  void execute(String name, Object... parameters) throws SQLException {
    run(dialect.sql(name), row -> true, parameters);
  }

  <T> List<T> query(String name, Reader<T> reader, Object... parameters) throws SQLException {
    return run(dialect.sql(name), reader, parameters);
  }

  <T> T one(String name, Reader<T> reader, Object... parameters) throws SQLException {
    return query(name, reader, parameters).get(0);
  }

  /** A query outside any transaction. */
  <T> List<T> read(String name, Reader<T> reader, Object... parameters) throws SQLException {
    return run(dialect.sqlToRead(name), reader, parameters);
  }

  /** Runs one statement or several, and reads the last result that has rows to give. */
  @CanIgnoreReturnValue
  <T> List<T> run(String sql, Reader<T> reader, Object... parameters) throws SQLException {
    return readWhile(sql, reader, value -> true, parameters);
  }

  /**
   * As {@link #run}, up to and including the first value after which no {@code more} are wanted.
   */
  <T> List<T> readWhile(String sql, Reader<T> reader, Predicate<T> more, Object... parameters)
      throws SQLException {
    return dialect.execute(
        () -> {
          try (PreparedStatement statement = prepare(sql)) {
            for (int i = 0; i < parameters.length; i++) {
              statement.setObject(i + 1, parameters[i]);
            }
            ResultSet last = statement.execute() ? statement.getResultSet() : null;
            for (int at = sql.indexOf(";\n"); at >= 0; at = sql.indexOf(";\n", at + 1)) {
              if (statement.getMoreResults(Statement.KEEP_CURRENT_RESULT)) {
                last = statement.getResultSet();
              }
            }
            return last == null ? List.of() : readAll(last, reader, more);
          }
        });
  }

  private static <T> List<T> readAll(ResultSet rows, Reader<T> reader, Predicate<T> more)
      throws SQLException {
    List<T> values = new ArrayList<>();
    while ((values.isEmpty() || more.test(values.get(values.size() - 1))) && rows.next()) {
      values.add(reader.read(rows));
    }
    return values;
  }

  /** Runs a statement for each row of these arrays. Only its first row can find the file busy. */
  @CanIgnoreReturnValue
  int[] batch(String name, Object[] columns) throws SQLException {
    return batch(
        dialect.sql(name),
        Array.getLength(columns[0]),
        (statement, row) -> bind(statement, columns, row));
  }

  @CanIgnoreReturnValue
  int[] batch(String sql, int times, Binder binder) throws SQLException {
    return times == 0
        ? new int[0]
        : dialect.execute(
            () -> {
              try (PreparedStatement statement = prepare(sql)) {
                for (int index = 0; index < times; index++) {
                  binder.bind(statement, index);
                  statement.addBatch();
                }
                return statement.executeBatch();
              }
            });
  }

  /** As {@link #batch}, for a statement that returns rows. */
  <T> List<T> queryEach(String name, Reader<T> reader, Object[] columns) throws SQLException {
    return dialect.execute(
        () -> {
          List<T> values = new ArrayList<>();
          try (PreparedStatement statement = prepare(dialect.sql(name))) {
            for (int row = 0; row < Array.getLength(columns[0]); row++) {
              bind(statement, columns, row);
              try (ResultSet rows = statement.executeQuery()) {
                values.addAll(readAll(rows, reader, any -> true));
              }
            }
          }
          return values;
        });
  }

  static void bind(PreparedStatement statement, Object[] columns, int row) throws SQLException {
    for (int column = 0; column < columns.length; column++) {
      statement.setObject(column + 1, cell(columns[column], row));
    }
  }

  static @Nullable Object cell(Object column, int row) {
    if (column instanceof long[] longs) {
      return longs[row];
    }
    return column instanceof int[] ints ? (Object) ints[row] : ((Object[]) column)[row];
  }

  private PreparedStatement prepare(String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      if (callers) {
        statement.setQueryTimeout((int) timeout.toSeconds());
      }
      dialect.configure(statement, sql, this);
      return statement;
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
  }

  /**
   * Gives the connection back as it came. By now the work has succeeded or failed, whatever happens
   * here.
   */
  @Override
  public void close() {
    if (release == null) {
      return;
    }
    Condition found = Condition.MAYBE_BROKEN;
    try {
      try {
        connection.setNetworkTimeout(Runnable::run, networkTimeoutWas);
        if (!autoCommitWas) {
          connection.setAutoCommit(false);
        }
        found = condition;
      } finally {
        release.release(connection, found);
      }
    } catch (SQLException broken) {
      // A pool discards a connection that fails like this.
    }
  }
}
