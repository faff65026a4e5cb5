package dev.siding.internal.jdbc.connection;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One use of one connection. Autocommit stays on, and transactions are begun and ended in SQL: a
 * driver's own commit() may keep a write lock, or prepare statements behind a pooler.
 */
public final class Session implements AutoCloseable {
  /** Makes a value of a result's current row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** Sets a statement's parameters from one item. */
  public interface Binder<T> {
    void bind(PreparedStatement statement, T item) throws SQLException;
  }

  /** What its use has shown of a connection. */
  public enum Condition {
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

  public static final RowMapper<Long> FIRST_LONG = row -> row.getLong(1);
  public static final RowMapper<String> FIRST_TEXT = row -> row.getString(1);

  static final String SEPARATOR = ";\n";

  public final Connection connection;

  /** Whether this is the caller's connection, of which nothing may be changed. */
  public final boolean callers;

  /**
   * Whether the running statement commits, so that losing its answer leaves the outcome unknown.
   */
  public boolean committing;

  public Condition condition = Condition.SOUND;

  /** Whether a transaction of Siding's own is open, or its BEGIN waits to be sent. */
  public boolean inTransaction;

  private final Pipeline pipeline = new Pipeline(this);
  private final DriverAdapter driver;
  private final @Nullable Release release;
  private final Duration timeout;
  private final boolean autoCommitWas;
  private final int networkTimeoutWas;

  /** The caller's connection has no {@code release}. */
  Session(Connection connection, DriverAdapter driver, @Nullable Release release, Duration timeout)
      throws SQLException {
    this.connection = connection;
    this.driver = driver;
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

  /**
   * Joins statements so that they are sent in one round trip. The last with rows gives the result.
   */
  public static String together(String... statements) {
    return Arrays.stream(statements).map(String::strip).collect(Collectors.joining(SEPARATOR));
  }

  /**
   * Has a query run no later than when its rows are asked for. Where the driver can, it goes in one
   * round trip with the statements around it, so its failure may show at any of those.
   */
  public <T> SqlCallable<List<T>> send(
      String sql, RowMapper<T> mapper, @Nullable Object... parameters) throws SQLException {
    return sendNative(nativeSql(sql), mapper, parameters);
  }

  /** As {@link #send}, outside any transaction. */
  public <T> SqlCallable<List<T>> sendRead(String sql, RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    return sendNative(driver.nativeRead(sql), mapper, parameters);
  }

  private <T> SqlCallable<List<T>> sendNative(
      String sql, RowMapper<T> mapper, @Nullable Object... parameters) throws SQLException {
    if (driver.pipelines()) {
      return pipeline.add(sql, mapper, parameters);
    }
    List<T> rows = run(sql, mapper, any -> true, parameters);
    return () -> rows;
  }

  /** As {@link #send}, for a statement whose answer is not needed. */
  public void write(String sql, @Nullable Object... parameters) throws SQLException {
    var unused = send(sql, row -> true, parameters);
  }

  /** Sends the statements that wait. */
  public void flush() throws SQLException {
    pipeline.flush();
  }

  /**
   * Ends the open transaction, if there is one, in one round trip with the statements that wait.
   */
  public void commit() throws SQLException {
    if (inTransaction) {
      committing = true;
      execute("COMMIT");
      committing = false;
      inTransaction = false;
    }
  }

  public void rollBack() throws SQLException {
    pipeline.clear();
    if (inTransaction) {
      inTransaction = false;
      execute("ROLLBACK");
    }
  }

  public void execute(String sql, @Nullable Object... parameters) throws SQLException {
    run(nativeSql(sql), row -> true, any -> true, parameters);
  }

  /** Runs a statement without translating it. */
  public void executeNative(String sql) throws SQLException {
    run(sql, row -> true, any -> true);
  }

  public <T> List<T> query(String sql, RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    return queryWhile(sql, mapper, any -> true, parameters);
  }

  /**
   * Reads up to and including the first value after which no {@code more} are wanted, or further.
   */
  public <T> List<T> queryWhile(
      String sql, RowMapper<T> mapper, Predicate<T> more, Object... parameters)
      throws SQLException {
    return run(nativeSql(sql), mapper, more, parameters);
  }

  public <T> T queryOne(String sql, RowMapper<T> mapper, Object... parameters) throws SQLException {
    return query(sql, mapper, parameters).get(0);
  }

  public boolean exists(String sql, Object... parameters) throws SQLException {
    return !query(sql, row -> true, parameters).isEmpty();
  }

  /** A query outside any transaction. */
  public <T> List<T> read(String sql, RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    return run(driver.nativeRead(sql), mapper, any -> true, parameters);
  }

  /** Runs a statement for each item, and returns how many rows each changed. */
  @CanIgnoreReturnValue
  public <T> int[] batch(String sql, List<T> items, Binder<T> binder) throws SQLException {
    if (items.isEmpty()) {
      return new int[0];
    }
    flush();
    return driver.execute(
        () -> {
          try (PreparedStatement statement = prepare(nativeSql(sql))) {
            for (T item : items) {
              binder.bind(statement, item);
              statement.addBatch();
            }
            return statement.executeBatch();
          }
        });
  }

  /** As {@link #batch}, for a statement that returns rows. */
  public <T, R> List<R> queryEach(
      String sql, RowMapper<R> mapper, Collection<T> items, Binder<T> binder) throws SQLException {
    flush();
    return driver.execute(
        () -> {
          List<R> values = new ArrayList<>();
          try (PreparedStatement statement = prepare(nativeSql(sql))) {
            for (T item : items) {
              binder.bind(statement, item);
              try (ResultSet rows = statement.executeQuery()) {
                values.addAll(mapAll(rows, mapper, any -> true));
              }
            }
          }
          return values;
        });
  }

  public static void bind(PreparedStatement statement, @Nullable Object... parameters)
      throws SQLException {
    for (int i = 0; i < parameters.length; i++) {
      statement.setObject(i + 1, parameters[i]);
    }
  }

  public String nativeSql(String sql) {
    return driver.nativeSql(sql);
  }

  /** The parameter for {@code = ANY (?)}. */
  public Object idSet(Collection<Long> ids) {
    return driver.idSet(ids);
  }

  /** The parameter for {@code = ANY (?)}. */
  public Object nameSet(Collection<String> names) {
    return driver.nameSet(names);
  }

  @CanIgnoreReturnValue
  private <T> List<T> run(
      String sql, RowMapper<T> mapper, Predicate<T> more, @Nullable Object... parameters)
      throws SQLException {
    if (driver.pipelines()) {
      return pipeline.add(sql, mapper, parameters).call();
    }
    return driver.execute(
        () -> {
          try (PreparedStatement statement = prepare(sql)) {
            bind(statement, parameters);
            return statement.execute() ? mapAll(statement.getResultSet(), mapper, more) : List.of();
          }
        });
  }

  static <T> List<T> mapAll(ResultSet rows, RowMapper<T> mapper, Predicate<T> more)
      throws SQLException {
    List<T> values = new ArrayList<>();
    while ((values.isEmpty() || more.test(values.get(values.size() - 1))) && rows.next()) {
      values.add(mapper.map(rows));
    }
    return values;
  }

  PreparedStatement prepare(String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    try {
      if (callers) {
        statement.setQueryTimeout((int) timeout.toSeconds());
      }
      driver.configure(statement, sql, this);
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
