package dev.siding.internal.jdbc.postgres;

import com.google.common.collect.Iterables;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.KeyQueries;
import dev.siding.internal.jdbc.Schema;
import dev.siding.internal.jdbc.connection.Connections;
import dev.siding.internal.jdbc.connection.DriverAdapter;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.SharedStore;
import dev.siding.spi.Settings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** PostgreSQL: many writers, row locks, and the server's clock. */
final class PostgresDialect extends Dialect {
  /** A frozen process must not keep its locks for longer than its lease. */
  private static final String BEGIN =
      Session.together(
          "BEGIN ISOLATION LEVEL READ COMMITTED",
          PostgresDriver.PLANNER_SETTINGS,
          """
          SELECT (extract(epoch FROM now()) * 1000000)::bigint,
            set_config('idle_in_transaction_session_timeout', ?, true)
          """);

  private static final String NOW =
      "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint";

  private final Settings settings;
  private final String longestIdleMillis;
  private final PostgresDriver driver;
  private final PostgresSchema schema;
  private volatile ServerInfo server = ServerInfo.UNKNOWN;

  PostgresDialect(Settings settings) {
    this.settings = settings;
    longestIdleMillis =
        Long.toString(Math.max(2000, Math.min(Setting.lease(settings).toMillis(), 600_000)));
    driver = new PostgresDriver(Setting.storeTimeout(settings), () -> server);
    schema = new PostgresSchema(() -> server.schema());
  }

  @Override
  protected DriverAdapter driver() {
    return driver;
  }

  @Override
  protected Schema schema() {
    return schema;
  }

  @Override
  protected JobQueries jobQueries(Consumer<String> claimAgain) {
    return new PostgresJobQueries(new ClaimCursors(claimAgain));
  }

  @Override
  protected KeyQueries keyQueries() {
    return new PostgresKeyQueries(this);
  }

  @Override
  protected void inspect(Session session) throws SQLException {
    server = ServerInfo.read(session, settings);
  }

  /** No notification arrives through a pooler, so workers behind one poll more often. */
  @Override
  protected SharedStore.Traits traits() {
    Duration poll = server.pooled() ? Duration.ofMillis(250) : Duration.ofSeconds(2);
    return new SharedStore.Traits(/* publishes= */ true, /* writesInParallel= */ true, poll);
  }

  @Override
  protected SqlCallable<Long> now(Session session) throws SQLException {
    return session.send(NOW, Session.FIRST_LONG).then(Iterables::getOnlyElement);
  }

  @Override
  protected SqlCallable<Long> begin(Session session) throws SQLException {
    return session
        .send(BEGIN, Session.FIRST_LONG, longestIdleMillis)
        .then(Iterables::getOnlyElement);
  }

  @Override
  protected SqlCallable<Boolean> lockKeys(Session session, Collection<String> names, boolean wait)
      throws SQLException {
    return KeyLocks.lock(session, schema.lockOffset(), names, wait);
  }

  @Override
  protected Subscription subscribe(Session session) throws SQLException {
    return server.pooled()
        ? super.subscribe(session)
        : new ChannelSubscription(session, server.schema().channel());
  }

  /** In a transaction of its own, since one that notifies holds a lock for the whole cluster. */
  @Override
  protected void publish(Session session, String message) throws SQLException {
    session.execute("SELECT pg_notify(?, ?)", server.schema().channel(), message);
  }

  /** Asks twice, since the first connection may be left from before a switchover. */
  @Override
  protected boolean isWritable(Connections connections) {
    return IntStream.range(0, 2).anyMatch(any -> connections.use(PostgresDiagnostics::isWritable));
  }

  @Override
  protected List<String> diagnose(Connections connections, boolean mustBeWritable) {
    return mustBeWritable && !isWritable(connections)
        ? List.of(
            "PostgreSQL is read-only, so no job can be pushed or run. Connect to the primary.")
        : connections.use(PostgresDiagnostics::causesOfDelay);
  }
}
