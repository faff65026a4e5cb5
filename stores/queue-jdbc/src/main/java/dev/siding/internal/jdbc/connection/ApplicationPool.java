package dev.siding.internal.jdbc.connection;

import com.google.common.util.concurrent.Uninterruptibles;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.Text;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Takes connections from the application's DataSource on another thread. That puts a limit on the
 * wait, and keeps a DataSource that hands out the calling thread's open transaction from doing so.
 */
final class ApplicationPool {
  static final Executor THREADS =
      Executors.newCachedThreadPool(work -> SharedTimer.daemon("siding-connector", work));

  /** The pool behind the DataSource, if it is HikariCP. */
  final @Nullable HikariDataSource hikari;

  /** How long to keep a connection, since a pool can retire only those that come back. */
  final Duration longestHold;

  private final DataSource source;
  private final Duration limit;

  ApplicationPool(DataSource source, Duration limit) {
    this.source = source;
    this.limit = limit;
    hikari = hikariOf(source);
    // Another DataSource may be no pool at all, and log in for each connection.
    long millis = hikari == null ? 30_000 : 3000;
    long leak = hikari == null ? 0 : hikari.getLeakDetectionThreshold();
    longestHold = Duration.ofMillis(leak < 2000 ? millis : Math.min(millis, leak / 2));
  }

  private static @Nullable HikariDataSource hikariOf(DataSource source) {
    try {
      return source.isWrapperFor(HikariDataSource.class)
          ? source.unwrap(HikariDataSource.class)
          : null;
    } catch (SQLException unknownPool) {
      return null;
    }
  }

  /** The {@code kept} one is used if it is free, or becomes so before the DataSource answers. */
  Connection connect(@Nullable KeptConnection kept) throws SQLException {
    Connection free = kept == null ? null : kept.take();
    if (free != null) {
      return free;
    }
    // A plain pool with an idle connection needs neither. A subclass may look at the thread.
    HikariPoolMXBean pool =
        source.getClass() == HikariDataSource.class
            ? ((HikariDataSource) source).getHikariPoolMXBean()
            : null;
    if (pool != null && pool.getIdleConnections() > 0) {
      return source.getConnection();
    }
    CompletableFuture<Connection> request = new CompletableFuture<>();
    THREADS.execute(() -> fulfil(request));
    CompletableFuture<Connection> answer =
        request.orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS);
    while (kept != null && !isAnsweredSoon(answer)) {
      free = kept.take();
      if (free != null) {
        if (answer.complete(free)) {
          return free;
        }
        kept.giveBack(free, true);
      }
    }
    try {
      return answer.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SQLException cause) {
        throw cause;
      }
      throw e.getCause() instanceof TimeoutException
          ? new SQLException(
              "The DataSource gave none within "
                  + Text.duration(limit)
                  + ". A process with workers keeps one for itself, and needs another")
          : new SQLException(e.getCause());
    }
  }

  private static boolean isAnsweredSoon(CompletableFuture<Connection> answer) {
    try {
      Uninterruptibles.getUninterruptibly(answer, Duration.ofMillis(1));
    } catch (ExecutionException | TimeoutException e) {
      // The caller looks at the answer.
    }
    return answer.isDone();
  }

  /** Waits for as long as the DataSource does. Only for {@link #THREADS}. */
  Connection await() throws SQLException {
    Connection connection = source.getConnection();
    try {
      // A lazy proxy picks its real connection at the first use, by the thread that it is on.
      connection.getNetworkTimeout();
      return connection;
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Gives a connection back so that the pool will not hand it out again. */
  void evict(Connection connection, KeptConnection kept) throws SQLException {
    // Any pool drops a connection that is dead, but HikariCP would log a trace for each.
    HikariDataSource pool =
        connection.getClass().getName().startsWith("com.zaxxer.") ? hikari : null;
    try {
      if (pool == null) {
        connection.abort(Runnable::run);
      }
    } finally {
      kept.giveBack(connection, false);
    }
    if (pool != null) {
      pool.evictConnection(connection);
    }
  }

  private void fulfil(CompletableFuture<Connection> request) {
    try {
      Connection connection = await();
      if (!request.complete(connection)) {
        connection.close();
      }
    } catch (SQLException | RuntimeException e) {
      request.completeExceptionally(e);
    }
  }
}
