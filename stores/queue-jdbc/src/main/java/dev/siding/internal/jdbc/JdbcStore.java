package dev.siding.internal.jdbc;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.QueueException;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Jobs in a SQL database. */
final class JdbcStore implements SharedStore {
  private static final Duration LONGEST_MIGRATION = Duration.ofMinutes(2);
  private static final int MOST_CONFLICTS = 20;

  private final Connections connections;
  private final Dialect dialect;
  private final JdbcCatalog catalog;
  private final ClaimCursors cursors =
      new ClaimCursors(queue -> listener().onJobAvailable(queue, NOW));
  private final @Nullable LongSupplier clock;

  /** False for a store that was opened only to look, which a standby will do for. */
  private final boolean forQueue;

  private volatile Listener listener = new Notifications();

  private JdbcStore(Connections connections, boolean forQueue, @Nullable LongSupplier clock) {
    this.forQueue = forQueue;
    this.connections = connections;
    this.dialect = connections.dialect;
    this.catalog = new JdbcCatalog(connections, clock);
    this.clock = clock;
  }

  static JdbcStore open(
      DatabaseType type, BackendContext context, boolean migrate, @Nullable LongSupplier clock) {
    Connections connections = new Connections(type, context);
    try (Session first = connections.unshared(connections.timeout)) {
      return connections.on(
          first,
          session -> {
            type.check(session.connection, "the DataSource");
            session.dialect.inspect(session);
            if (migrate) {
              session.dialect.prepare(session);
              session.connection.setNetworkTimeout(
                  Runnable::run, (int) LONGEST_MIGRATION.toMillis());
              Schema.migrate(session, type);
            } else if (Schema.format(session) != Schema.FORMAT) {
              throw new QueueException(
                  "This database has no Siding tables, or older ones. Check siding.url and"
                      + " siding.schema, or run: siding migrate");
            }
            session.dialect.identify(session);
            // A right that an upgrade forgot must stop the start, and not the first failed job.
            session.execute(
                "records",
                session.dialect.setOfIds(List.of()),
                session.dialect.setOfNames(List.of()));
            return new JdbcStore(connections, migrate, clock);
          });
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  private Listener listener() {
    return listener;
  }

  private long time(long databases) {
    return clock == null ? databases : clock.getAsLong();
  }

  @Override
  public <T> T write(Function<Transaction, T> work) {
    JdbcTransaction[] last = new JdbcTransaction[1];
    T result =
        connections.use(
            session -> {
              for (int conflicts = 0; ; conflicts++) {
                try {
                  return session.inTransaction(
                      now -> {
                        last[0] = new JdbcTransaction(session, cursors, time(now));
                        return last[0].run(work);
                      });
                } catch (SQLException e) {
                  if (!dialect.isConflict(e) || conflicts == MOST_CONFLICTS) {
                    throw e;
                  }
                }
              }
            });
    last[0].notifications.replay(listener);
    return result;
  }

  @Override
  public boolean append(List<JobRow> rows, @Nullable Connection transaction) {
    if (!dialect.stamps(rows.size()) || clock != null || Rows.pieces(rows).size() > 1) {
      return false;
    }
    Connections.Use<Boolean> insert =
        session -> {
          Object[] columns = Rows.toInsert(rows);
          session.committing = !session.callers;
          dialect.insert(session, columns, true);
          return true;
        };
    if (transaction != null) {
      return connections.on(joining(transaction), insert);
    }
    connections.use(insert);
    Notifications.ofAppended(rows).replay(listener);
    return true;
  }

  @Override
  public void checkWithin(Connection transaction) {
    joining(transaction);
  }

  @CanIgnoreReturnValue
  private Session joining(Connection transaction) {
    return connections.on(
        connections.callers(transaction),
        session -> {
          connections.type.check(transaction, "the caller's connection");
          if (transaction.getAutoCommit()) {
            throw new QueueException(
                "The connection is in auto-commit mode, so it has no transaction to join. Call"
                    + " setAutoCommit(false) first.");
          }
          if (!dialect.isSameStore(session) && !isSameStoreNow(session)) {
            throw new QueueException(
                "The connection leads to another database than the one with this queue's jobs, so"
                    + " its transaction cannot include them. Use a connection to the queue's own"
                    + " database.");
          }
          return session;
        });
  }

  /** The store may have been restored from a dump since this process started. */
  private boolean isSameStoreNow(Session callers) throws SQLException {
    connections.use(
        own -> {
          dialect.identify(own);
          return true;
        });
    return dialect.isSameStore(callers);
  }

  @Override
  public void awaitPush(long id) {
    long start = SystemClock.nanos();
    Set<String> open = new HashSet<>(connections.use(session -> dialect.inserting(session, id)));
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
      open.retainAll(connections.use(session -> dialect.inserting(session, id)));
    }
  }

  @Override
  public <T> T within(Connection transaction, Function<Transaction, T> work) {
    return connections.on(
        joining(transaction),
        session -> new JdbcTransaction(session, cursors, time(dialect.now(session))).run(work));
  }

  @Override
  public long reserveBlock(Instant since) {
    return connections.use(
        session ->
            session.inTransaction(
                now -> {
                  long least = Math.max(1, (now - Micros.of(since)) / 1_000_000);
                  return session.one("reserve-block", Session.FIRST_LONG, least, least);
                }));
  }

  @Override
  public Map<Long, List<Long>> runningByWorker() {
    return connections
        .use(session -> session.read("held", row -> Map.entry(row.getLong(1), row.getLong(2))))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  @Override
  public Map<Long, Integer> versions(Collection<Long> ids) {
    List<Map.Entry<Long, Integer>> versions =
        connections.use(
            session ->
                session.read(
                    "versions",
                    row -> Map.entry(row.getLong(1), row.getInt(2)),
                    dialect.setOfIds(ids)));
    return ImmutableMap.copyOf(versions);
  }

  @Override
  public Heartbeat openHeartbeat(Duration renewalTimeout) {
    return new JdbcWatch(connections, renewalTimeout, () -> time(0));
  }

  @Override
  public boolean publishes() {
    return dialect.publishes();
  }

  /** In a transaction of its own, since one that notifies holds a lock for the whole cluster. */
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
    if (connections.type != DatabaseType.POSTGRES) {
      return List.of();
    }
    return forQueue && !isWritable()
        ? List.of(
            "PostgreSQL is read-only, so no job can be pushed or run. Connect to the primary.")
        : connections.use(PostgresTrouble::of);
  }

  /** Asks twice, since the first connection may be left from before a switchover. */
  @Override
  public boolean isWritable() {
    Connections.Use<Boolean> writable =
        session -> {
          if (session.one("read-only", row -> row.getBoolean(1))) {
            session.condition = Session.Condition.READ_ONLY;
          }
          return session.condition == Session.Condition.SOUND;
        };
    return connections.type != DatabaseType.POSTGRES
        || connections.use(writable)
        || connections.use(writable);
  }

  @Override
  public boolean writesInParallel() {
    return connections.type == DatabaseType.POSTGRES;
  }

  @Override
  public Duration pollInterval() {
    return dialect.pollInterval();
  }

  @Override
  public StoreReader reader() {
    return catalog;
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
