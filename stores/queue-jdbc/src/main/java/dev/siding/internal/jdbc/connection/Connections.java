package dev.siding.internal.jdbc.connection;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.internal.config.Setting;
import dev.siding.internal.store.Passwords;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where sessions come from: the application's DataSource, or a small pool on {@code siding.url}.
 */
public final class Connections implements AutoCloseable {
  /** Work on one session. */
  public interface Use<T> {
    T on(Session session) throws SQLException;
  }

  private static final int POOL_SIZE = 8;
  private static final int MOST_DENIALS = 3;

  public final Duration timeout;

  private final DriverAdapter driver;
  private final Class<?> connectionClass;
  private final SqlCallable<Connection> pooled;
  private final @Nullable HikariDataSource ownPool;
  private final @Nullable ApplicationPool applicationPool;
  private final @Nullable KeptConnection kept;
  private final SqlCallable<Connection> unshared;
  private final Passwords passwords;

  public Connections(DriverAdapter driver, BackendContext context) {
    Settings settings = context.settings();
    this.driver = driver;
    connectionClass = driver.type.loadConnectionClass();
    timeout = Setting.storeTimeout(settings);
    passwords = new Passwords(settings);
    DataSource given = context.dataSource();
    if (given != null) {
      for (Setting<String> other : List.of(Setting.URL, Setting.USER, Setting.PASSWORD)) {
        if (settings.find(other).isPresent()) {
          throw settings.invalid(other, "cannot go with a DataSource. Keep one of the two");
        }
      }
      ApplicationPool pool = new ApplicationPool(given, timeout);
      KeptConnection one = new KeptConnection(pool);
      applicationPool = pool;
      kept = one;
      pooled = () -> pool.connect(one);
      ownPool = null;
      unshared = () -> pool.connect(null);
    } else {
      String url = driver.url(settings);
      Properties properties = driver.connectionProperties(url);
      settings.find(Setting.USER).ifPresent(user -> properties.setProperty("user", user));
      settings
          .find(Setting.PASSWORD)
          .ifPresent(password -> properties.setProperty("password", password));
      Driver jdbc = driver.type.loadDriver();
      checkAccepted(jdbc, url, settings);
      unshared = () -> driver.execute(() -> jdbc.connect(url, properties));
      ownPool = pool(new DriverSource(unshared), timeout);
      pooled = ownPool::getConnection;
      applicationPool = null;
      kept = null;
    }
  }

  /** The driver's own complaint would show the URL. */
  private static void checkAccepted(Driver driver, String url, Settings settings) {
    try {
      if (driver.acceptsURL(url)) {
        return;
      }
    } catch (SQLException e) {
      // Refused below, without the driver's words.
    }
    throw settings.invalid(
        Setting.URL, "is not one that the driver can read. Check its port, and write % as %25");
  }

  private static HikariDataSource pool(DataSource source, Duration timeout) {
    HikariConfig config = new HikariConfig();
    config.setPoolName("siding");
    config.setDataSource(source);
    config.setMaximumPoolSize(POOL_SIZE);
    config.setMinimumIdle(0);
    config.setConnectionTimeout(timeout.toMillis());
    config.setValidationTimeout(1000);
    // The first connection is made outside the pool, where its error comes at once and plainly.
    config.setInitializationFailTimeout(-1);
    return new HikariDataSource(config);
  }

  @CanIgnoreReturnValue
  public <T> T use(Use<T> use) {
    return use(timeout, use);
  }

  public <T> T use(Duration limit, Use<T> use) {
    // A long read must not take the kept connection from pushes.
    boolean brief = kept == null || limit.equals(timeout);
    for (int tries = 1; ; tries++) {
      Session session = open(brief && tries == 1 ? pooled : unshared, brief, limit);
      try (session) {
        return on(session, use);
      } catch (StoreException e) {
        // Nothing was written, and the application's pool may have new credentials by now.
        if (session.condition != Session.Condition.DENIED
            || applicationPool == null
            || tries == MOST_DENIALS) {
          throw e;
        }
      }
    }
  }

  /** A session that waits for no pool of Siding's own. */
  public Session unshared(Duration limit) {
    return open(unshared, false, limit);
  }

  /** Whether a connection that was taken at this time should go back to the application's pool. */
  public boolean isOverdue(long takenNanos) {
    return applicationPool != null
        && SystemClock.nanos() - takenNanos > applicationPool.longestHold.toNanos();
  }

  /** Readies a session on another thread, whenever the application's pool has one to give. */
  public <T> CompletableFuture<T> replacement(Duration limit, Function<Session, T> ready) {
    ApplicationPool pool = requireNonNull(applicationPool);
    return CompletableFuture.supplyAsync(
        () -> ready.apply(open(pool::await, false, limit)), ApplicationPool.THREADS);
  }

  public Session callers(Connection transaction) {
    try {
      return new Session(transaction, driver, null, timeout);
    } catch (SQLException e) {
      throw failure(StoreException.Kind.PERMANENT, "The caller's connection cannot be used", e);
    }
  }

  /** The driver's own connection behind a pool's wrappers, if they will give it. */
  public Optional<Object> unwrap(Connection connection) {
    try {
      return Optional.ofNullable(connection.unwrap(connectionClass));
    } catch (SQLException | ClassCastException opaque) {
      // SQLite's driver casts, which fails for one from another class loader.
      return Optional.empty();
    }
  }

  private Session open(SqlCallable<Connection> source, boolean mayKeep, Duration limit) {
    Session.Release release = (connection, condition) -> release(connection, condition, mayKeep);
    try {
      Connection connection = source.call();
      try {
        return new Session(connection, driver, release, limit);
      } catch (SQLException e) {
        release.release(connection, Session.Condition.MAYBE_BROKEN);
        throw e;
      }
    } catch (SQLException e) {
      throw failure(
          StoreException.Kind.TRANSIENT,
          "No connection to " + driver.type.product() + " could be had",
          e);
    }
  }

  /**
   * After a switchover, a new connection may reach the new primary where a read-only one cannot.
   */
  private void release(Connection connection, Session.Condition condition, boolean mayKeep)
      throws SQLException {
    if (ownPool != null) {
      if (condition == Session.Condition.READ_ONLY) {
        ownPool.getHikariPoolMXBean().softEvictConnections();
      }
      connection.close();
    } else if (condition == Session.Condition.READ_ONLY || condition == Session.Condition.DENIED) {
      requireNonNull(applicationPool).evict(connection, requireNonNull(kept));
    } else if (mayKeep) {
      requireNonNull(kept).giveBack(connection, condition == Session.Condition.SOUND);
    } else {
      connection.close();
    }
  }

  /** Runs work, turning the driver's errors into the engine's. */
  @CanIgnoreReturnValue
  public <T> T on(Session session, Use<T> use) {
    try {
      return use.on(session);
    } catch (SQLException e) {
      StoreException.Kind kind = driver.classify(e, session.committing);
      Session.Condition shown = driver.conditionAfter(e);
      if (shown != Session.Condition.SOUND) {
        session.condition = shown;
      } else if (kind == StoreException.Kind.TRANSIENT || kind == StoreException.Kind.UNKNOWN) {
        session.condition = Session.Condition.MAYBE_BROKEN;
      }
      throw failure(kind, driver.type.product() + " failed", e);
    }
  }

  private StoreException failure(StoreException.Kind kind, String what, SQLException error) {
    Throwable root = Throwables.getRootCause(error);
    String why =
        Text.message(error)
            + (Text.message(error).contains(Text.message(root))
                ? ""
                : " (" + Text.message(root) + ")");
    return new StoreException(
        kind,
        what
            + ": "
            + Text.printable(passwords.hide(CharMatcher.whitespace().collapseFrom(why, ' '))),
        passwords.causeIfClean(error));
  }

  @Override
  public void close() {
    if (ownPool != null) {
      ownPool.close();
    }
    try {
      if (kept != null) {
        kept.close();
      }
    } catch (SQLException broken) {
      // Its pool discards it.
    }
  }
}
