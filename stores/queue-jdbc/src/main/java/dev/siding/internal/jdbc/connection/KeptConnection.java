package dev.siding.internal.jdbc.connection;

import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One connection that is kept from the application's pool between uses, if that is HikariCP with
 * five or more. A thread often pushes while it holds a connection; when such threads hold them all,
 * each would wait for another for ever. It is replaced regularly, and goes back only once the next
 * has come.
 */
final class KeptConnection implements AutoCloseable {
  /** A smaller pool has none to give: the heartbeat keeps one as well. */
  private static final int SMALLEST_POOL = 5;

  private static final long TRUSTED_NANOS = Duration.ofMillis(500).toNanos();

  private final ApplicationPool pool;
  private boolean wanted;
  private @Nullable Connection kept;
  private boolean inUse;
  private long idleSince;
  private @Nullable Future<?> replacement;

  KeptConnection(ApplicationPool pool) {
    this.pool = pool;
    wanted = pool.hikari != null && pool.hikari.getMaximumPoolSize() >= SMALLEST_POOL;
  }

  private synchronized void replaceLater() {
    if (wanted) {
      replacement =
          SharedTimer.after(pool.longestHold, () -> ApplicationPool.THREADS.execute(this::replace));
    }
  }

  private void replace() {
    try {
      Connection unwanted = swap(pool.await());
      if (unwanted != null) {
        unwanted.close();
      }
    } catch (SQLException | RuntimeException e) {
      // Whoever needs a connection meets the same error, and reports it.
    } finally {
      replaceLater();
    }
  }

  /** One that is in use is closed when it is given back. */
  private synchronized @Nullable Connection swap(Connection fresh) {
    if (!wanted) {
      return fresh;
    }
    Connection old = inUse ? null : kept;
    kept = fresh;
    inUse = false;
    idleSince = SystemClock.nanos();
    return old;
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
      trusted = SystemClock.nanos() - idleSince < TRUSTED_NANOS;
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
        idleSince = SystemClock.nanos();
        if (kept != null) {
          if (replacement == null) {
            replaceLater();
          }
          return;
        }
      }
    }
    connection.close();
  }

  @Override
  public synchronized void close() throws SQLException {
    wanted = false;
    if (replacement != null) {
      replacement.cancel(false);
    }
    if (kept != null && !inUse) {
      giveBack(kept, false);
    }
  }
}
