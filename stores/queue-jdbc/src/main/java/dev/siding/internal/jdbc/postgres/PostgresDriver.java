package dev.siding.internal.jdbc.postgres;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.connection.DriverAdapter;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.spi.Settings;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;
import java.util.function.Supplier;
import org.postgresql.PGStatement;

/** The pgjdbc driver. */
final class PostgresDriver extends DriverAdapter {
  /**
   * Goes before Siding's transactions and reads. A queue's statistics are always stale, since a
   * table that was analysed while empty gets a burst, so the planner is left only the plans that
   * scale. The settings end with the transaction, and so cannot leak through a pool.
   */
  static final String PLANNER_SETTINGS =
      """
      SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
        set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true), set_config('lock_timeout', '1s', true)
      """;

  private static final String PAYLOAD_START =
      "substr(payload, 1, %d)".formatted(StoreReader.LISTED_PAYLOAD);

  /** In SQL_ASCII, substr counts bytes. This drops the last character, which may have been cut. */
  private static final String PAYLOAD_START_IN_BYTES =
      "regexp_replace(substr(payload, 1, %d), $$[\\xC0-\\xFF][\\x80-\\xBF]*\\Z$$, '')"
          .formatted(4 * StoreReader.LISTED_PAYLOAD);

  private static final String READ_ONLY = "25006";

  /** A missing privilege, and a role that is gone. */
  private static final ImmutableSet<String> DENIED = ImmutableSet.of("42501", "42704");

  /** A serialization failure, and a deadlock. */
  private static final ImmutableSet<String> CONFLICTS = ImmutableSet.of("40001", "40P01");

  /** Read-only, a cancel, an idle transaction's end, too many connections. */
  private static final ImmutableSet<String> TRANSIENT =
      ImmutableSet.of(READ_ONLY, "57014", "25P03", "53300");

  private final long timeoutSeconds;
  private final Supplier<ServerInfo> server;

  PostgresDriver(Duration timeout, Supplier<ServerInfo> server) {
    super(PostgresBackend.TYPE);
    this.timeoutSeconds = timeout.toSeconds();
    this.server = server;
  }

  @Override
  protected String url(Settings settings) {
    String url = super.url(settings);
    String scheme = PostgresBackend.TYPE.scheme();
    // Checked here, since the driver would log such a URL whole.
    if (!url.substring(scheme.length()).matches("//[^@/?]*/[^@/?]*(\\?.*)?|[^@/?]+(\\?.*)?")) {
      throw settings.invalid(
          Setting.URL,
          "must look like "
              + scheme
              + "//host:port/database. The user and password go in siding.user and"
              + " siding.password");
    }
    return url;
  }

  @Override
  protected Properties connectionProperties(String url) {
    Properties properties = new Properties();
    int hosts = 1 + CharMatcher.is(',').countIn(url.replaceFirst("(//[^/]*)/.*|\\?.*", "$1"));
    if (hosts > 1) {
      // By default the driver takes the first that answers, even a standby.
      properties.setProperty("targetServerType", "primary");
    }
    // A silent host must leave time for the next.
    properties.setProperty("connectTimeout", Long.toString(Math.max(1, timeoutSeconds / hosts)));
    properties.setProperty("loginTimeout", Long.toString(timeoutSeconds * hosts));
    properties.setProperty("socketTimeout", Long.toString(timeoutSeconds));
    properties.setProperty("ApplicationName", "siding");
    // A failed row's detail would repeat the job's fields in the log.
    properties.setProperty("logServerErrorDetail", "false");
    return properties;
  }

  @Override
  protected boolean pipelines() {
    return true;
  }

  @Override
  protected String translate(String sql) {
    ServerInfo info = server.get();
    return info.schema()
        .qualify(info.utf8() ? sql : sql.replace(PAYLOAD_START, PAYLOAD_START_IN_BYTES));
  }

  @Override
  protected String translateRead(String sql) {
    return translate(Session.together(PLANNER_SETTINGS, sql));
  }

  /**
   * A caller's transaction has none of our planner settings, so its plans must not be kept, unless
   * there is only one.
   */
  @Override
  protected void configure(PreparedStatement statement, String sql, Session session)
      throws SQLException {
    if (server.get().pooled()
        || (session.callers && !sql.equals(session.nativeSql(JobInserts.APPEND_ONE)))) {
      statement.unwrap(PGStatement.class).setPrepareThreshold(0);
    }
  }

  @Override
  public StoreException.Kind classify(SQLException error, boolean committing) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (state.isEmpty() || state.startsWith("08") || state.startsWith("57P")) {
      return committing ? StoreException.Kind.UNKNOWN : StoreException.Kind.TRANSIENT;
    }
    if (state.equals("55P03")) {
      return StoreException.Kind.BUSY;
    }
    if (state.equals("23505")) {
      return StoreException.Kind.DUPLICATE;
    }
    return TRANSIENT.contains(state) || isConflict(error)
        ? StoreException.Kind.TRANSIENT
        : StoreException.Kind.PERMANENT;
  }

  @Override
  public boolean isConflict(SQLException error) {
    return CONFLICTS.contains(Strings.nullToEmpty(error.getSQLState()));
  }

  @Override
  protected Session.Condition conditionAfter(SQLException error) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (state.equals(READ_ONLY)) {
      return Session.Condition.READ_ONLY;
    }
    return DENIED.contains(state) ? Session.Condition.DENIED : Session.Condition.SOUND;
  }
}
