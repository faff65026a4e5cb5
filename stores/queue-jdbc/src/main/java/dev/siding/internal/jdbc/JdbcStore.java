package dev.siding.internal.jdbc;

import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.QueueException;
import dev.siding.internal.jdbc.connection.Connections;
import dev.siding.internal.jdbc.connection.DatabaseType;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import dev.siding.internal.support.SystemClock;
import dev.siding.spi.BackendContext;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Jobs in a SQL database. */
final class JdbcStore implements SharedStore {
  private static final Duration LONGEST_MIGRATION = Duration.ofMinutes(2);
  private static final int MOST_CONFLICTS = 20;

  private final DatabaseType type;
  private final Connections connections;
  private final Dialect dialect;
  private final JobQueries jobs;
  private final KeyQueries keys;
  private final JdbcReader reader;
  private final @Nullable LongSupplier clock;

  /** False for a store that was opened only to look, which a standby will do for. */
  private final boolean forQueue;

  /** The driver's connections that callers have given, and that lead to this store. */
  private final Set<Object> checkedConnections =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private volatile Listener listener = new Notifications();

  private JdbcStore(
      DatabaseType type,
      Dialect dialect,
      BackendContext context,
      boolean forQueue,
      @Nullable LongSupplier clock) {
    this.type = type;
    this.dialect = dialect;
    this.forQueue = forQueue;
    this.clock = clock;
    connections = new Connections(dialect.driver(), context);
    jobs = dialect.jobQueries(queue -> listener.onJobAvailable(queue, NOW));
    keys = dialect.keyQueries();
    reader = new JdbcReader(connections, dialect, jobs, keys, clock);
  }

  /** Only a store that is {@code forQueue} creates or migrates its tables. */
  static JdbcStore open(
      DatabaseType type,
      Dialect dialect,
      BackendContext context,
      boolean forQueue,
      @Nullable LongSupplier clock) {
    JdbcStore store = new JdbcStore(type, dialect, context, forQueue, clock);
    try (Session first = store.connections.unshared(store.connections.timeout)) {
      return store.connections.on(first, store::start);
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private JdbcStore start(Session session) throws SQLException {
    type.check(session.connection, "the DataSource");
    dialect.inspect(session);
    SchemaMigrator migrator = new SchemaMigrator(type, dialect);
    if (forQueue) {
      dialect.schema().prepare(session);
      session.connection.setNetworkTimeout(Runnable::run, (int) LONGEST_MIGRATION.toMillis());
      migrator.migrate(session);
    } else if (migrator.format(session) != SchemaMigrator.FORMAT) {
      throw new QueueException(
          "This database has no Siding tables, or older ones. Check siding.url and"
              + " siding.schema, or run: siding migrate");
    }
    dialect.schema().identify(session);
    // A right that an upgrade forgot must stop the start, and not the first failed job.
    var unused = jobs.records(session, List.of(), Set.of());
    return this;
  }

  private JdbcTransaction transaction(Session session, SqlCallable<Long> now) {
    return new JdbcTransaction(session, dialect, jobs, keys, now, time(0));
  }

  private long time(long databases) {
    return clock == null ? databases : clock.getAsLong();
  }

  @Override
  public <T> T write(Function<Transaction, T> work) {

    return connections.use(
        session -> {
          for (int conflicts = 0; ; conflicts++) {
            try {
              return dialect.inTransaction(session, now -> transaction(session, now).run(work));
            } catch (SQLException e) {
              if (!dialect.driver().isConflict(e) || conflicts == MOST_CONFLICTS) {
                throw e;
              }
              session.committing = false;
            }
          }
        });
  }

  @Override
  public boolean append(List<JobRow> rows, @Nullable Connection transaction) {
    if (!jobs.canAppend(rows.size())
        || clock != null
        || JdbcTransaction.piecesToInsert(rows).size() > 1) {
      return false;
    }
    Connections.Use<Boolean> insert =
        session -> {
          session.committing = !session.callers;
          jobs.append(session, rows);
          session.flush();
          return true;
        };
    if (transaction != null) {
      return connections.on(join(transaction), insert);
    }
    connections.use(insert);

    return true;
  }

  @Override
  public void checkWithin(Connection transaction) {
    join(transaction);
  }

  @CanIgnoreReturnValue
  private Session join(Connection transaction) {
    return connections.on(
        connections.callers(transaction),
        session -> {
          type.check(transaction, "the caller's connection");
          if (transaction.getAutoCommit()) {
            throw new QueueException(
                "The connection is in auto-commit mode, so it has no transaction to join. Call"
                    + " setAutoCommit(false) first.");
          }
          if (!isSameStore(session)) {
            throw new QueueException(
                "The connection leads to another database than the one with this queue's jobs, so"
                    + " its transaction cannot include them. Use a connection to the queue's own"
                    + " database.");
          }
          return session;
        });
  }

  /** A connection stays with its database, so each is checked once. */
  private boolean isSameStore(Session callers) throws SQLException {
    Optional<Object> physical = connections.unwrap(callers.connection);
    if (physical.filter(checkedConnections::contains).isPresent()) {
      return true;
    }
    Schema schema = dialect.schema();
    if (!schema.isSameStore(callers)) {
      // The store may have been restored from a dump since this process started.
      connections.use(
          own -> {
            schema.identify(own);
            return true;
          });
      if (!schema.isSameStore(callers)) {
        return false;
      }
    }
    physical.ifPresent(checkedConnections::add);
    return true;
  }

  @Override
  public void awaitPush(long id) {
    long start = SystemClock.nanos();
    Set<String> open = new HashSet<>(connections.use(session -> jobs.openInserts(session, id)));
    for (long pause = 1; !open.isEmpty(); pause = Math.min(pause * 2, 100)) {
      if (SystemClock.nanos() - start > connections.timeout.toNanos()) {
        throw new StoreException(
            StoreException.Kind.BUSY,
            "Whether job "
                + id
                + " is stored is not known yet. A commit of the process that pushed it has not"
                + " finished, and may be waiting for a synchronous standby. Ask again later.",
            null);
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pause));
      open.retainAll(connections.use(session -> jobs.openInserts(session, id)));
    }
  }

  @Override
  public <T> T within(Connection transaction, Function<Transaction, T> work) {
    return connections.on(
        join(transaction),
        session -> {
          T result;
          try {
            result = transaction(session, dialect.now(session)).run(work);
          } catch (RuntimeException refused) {
            // The caller may commit all the same, so what the work undid must be undone.
            session.flush();
            throw refused;
          }
          session.flush();
          return result;
        });
  }

  @Override
  public long reserveBlock(Instant since) {
    return connections.use(
        session ->
            dialect.inTransaction(
                session,
                now -> {
                  long least = Math.max(1, (now.call() - Micros.of(since)) / 1_000_000);
                  return jobs.reserveBlock(session, least);
                }));
  }

  @Override
  public Map<Long, List<Long>> runningByWorker() {
    return connections.use(jobs::runningByWorker);
  }

  @Override
  public Map<Long, Integer> versions(Collection<Long> ids) {
    return connections.use(session -> jobs.versions(session, ids));
  }

  @Override
  public Heartbeat openHeartbeat(Duration renewalTimeout) {
    return new JdbcHeartbeat(connections, dialect, keys, renewalTimeout, () -> time(0));
  }

  @Override
  public Traits traits() {
    return dialect.traits();
  }

  @Override
  public void publish(String message) {
    connections.use(
        session -> {
          dialect.publish(session, message);
          return true;
        });
  }

  @Override
  public List<String> trouble() {
    return dialect.diagnose(connections, forQueue);
  }

  @Override
  public boolean isWritable() {
    return dialect.isWritable(connections);
  }

  @Override
  public StoreReader reader() {
    return reader;
  }

  @Override
  public void listen(Listener only) {
    listener = only;
  }

  @Override
  public void close() {
    connections.close();
  }
}
