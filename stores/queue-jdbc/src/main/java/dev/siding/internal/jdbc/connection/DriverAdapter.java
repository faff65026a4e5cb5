package dev.siding.internal.jdbc.connection;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import dev.siding.internal.config.Setting;
import dev.siding.internal.store.StoreException;
import dev.siding.spi.Settings;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/**
 * How to use one database's JDBC driver: its URL, its spelling of SQL, and what its errors mean.
 */
public abstract class DriverAdapter {
  final DatabaseType type;

  private final Map<String, String> statements = new ConcurrentHashMap<>();
  private final Map<String, String> reads = new ConcurrentHashMap<>();

  protected DriverAdapter(DatabaseType type) {
    this.type = type;
  }

  /** The URL of Siding's own pool. */
  protected String url(Settings settings) {
    String url =
        settings
            .find(Setting.URL)
            .orElseThrow(
                () ->
                    settings.invalid(
                        Setting.URL,
                        "is missing. Set it to "
                            + type.scheme()
                            + "//host/database, or give the builder a DataSource"));
    if (!Ascii.toLowerCase(url).startsWith(type.scheme())) {
      throw settings.invalid(
          Setting.URL,
          "must start with " + type.scheme() + " for the " + type.backend() + " backend");
    }
    return type.scheme() + url.substring(type.scheme().length());
  }

  /** The driver's settings for connections that Siding opens itself. */
  protected abstract Properties connectionProperties(String url);

  /**
   * Rewrites a statement for this database, once. Statements are standard SQL, with LIMIT, SKIP
   * LOCKED and ON CONFLICT, and they test for a set with {@code = ANY (?)}.
   */
  protected abstract String translate(String sql);

  /** As {@link #translate}, for a query outside a transaction. */
  protected String translateRead(String sql) {
    return translate(sql);
  }

  final String nativeSql(String sql) {
    return statements.computeIfAbsent(sql, any -> translate(sql.strip()));
  }

  final String nativeRead(String sql) {
    return reads.computeIfAbsent(sql, any -> translateRead(sql.strip()));
  }

  /** The parameter for {@code = ANY (?)}. */
  protected Object idSet(Collection<Long> ids) {
    return Longs.toArray(ids);
  }

  /** The parameter for {@code = ANY (?)}. */
  protected Object nameSet(Collection<String> names) {
    return names.toArray(new String[0]);
  }

  /**
   * Readies a statement, whose {@code sql} is translated, for this session's kind of connection.
   */
  protected void configure(PreparedStatement statement, String sql, Session session)
      throws SQLException {}

  /** Whether one statement may be several between semicolons, which go in one round trip. */
  protected boolean pipelines() {
    return false;
  }

  /** Surrounds each statement and each login, for a database on which they must be retried. */
  protected <T> T execute(SqlCallable<T> call) throws SQLException {
    return call.call();
  }

  /** {@code committing} says that the statement, had it gone through, would have committed. */
  public abstract StoreException.Kind classify(SQLException error, boolean committing);

  /** Whether the database gave up a transaction in favour of another, so that it can run again. */
  public boolean isConflict(SQLException error) {
    return false;
  }

  /** What an error shows of its connection, beyond what {@link #classify} says. */
  protected Session.Condition conditionAfter(SQLException error) {
    return Session.Condition.SOUND;
  }
}
