package dev.siding.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * One connection that is kept from the application's pool between uses. A thread often pushes while
 * it holds a connection; when such threads hold them all, each would wait for another for ever.
 */
final class KeptConnection implements AutoCloseable {
  /** A smaller pool has none to give: the heartbeat keeps one as well. */
  private static final int SMALLEST_POOL = 5;

  private static final long TRUSTED_NANOS = Duration.ofMillis(500).toNanos();

  private boolean wanted;
  private @Nullable Connection kept;
  private boolean inUse;
  private long idleSince;

  KeptConnection(DataSource source) {
    try {
      wanted =
          source.isWrapperFor(HikariDataSource.class)
              && source.unwrap(HikariDataSource.class).getMaximumPoolSize() >= SMALLEST_POOL;
    } catch (SQLException unknownPool) {
      wanted = false;
    }
  }

  /** Null if there is none, or it is in use. */
  @Nullable Connection take() throws SQLException {
    Connection taken;
    boolean trusted;
    synchronized (this) {
      if (kept == null || inUse) {
        return null;
      }
      taken = kept;
      inUse = true;
      trusted = System.nanoTime() - idleSince < TRUSTED_NANOS;
    }
    if (trusted || taken.isValid(1)) {
      return taken;
    }
    giveBack(taken, false);
    return null;
  }

  /** Keeps a sound connection if it has no other, and closes the rest. */
  void giveBack(Connection connection, boolean sound) throws SQLException {
    synchronized (this) {
      if (kept == null || kept.equals(connection)) {
        kept = sound && wanted ? connection : null;
        inUse = false;
        idleSince = System.nanoTime();
        if (kept != null) {
          return;
        }
      }
    }
    connection.close();
  }

  @Override
  public synchronized void close() throws SQLException {
    wanted = false;
    if (kept != null && !inUse) {
      giveBack(kept, false);
    }
  }
}
