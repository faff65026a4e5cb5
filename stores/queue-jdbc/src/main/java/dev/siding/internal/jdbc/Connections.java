package dev.siding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.internal.config.Setting;
import dev.siding.internal.jdbc.Session.Condition;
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
final class Connections implements AutoCloseable {
  /** Work on one session. */
  interface Use<T> {
    T on(Session session) throws SQLException;
  }

  private interface Source {
    Connection connect() throws SQLException;
  }

  static final String DEFAULT_URL = "jdbc:sqlite:siding.db";

  private static final int POOL_SIZE = 8;
  private static final int MOST_DENIALS = 3;
  private static final String READ_ONLY = "25006";

  /** A missing privilege, and a role that is gone. */
  private static final ImmutableSet<String> DENIED = ImmutableSet.of("42501", "42704");

  final DatabaseType type;
  final Dialect dialect;
  final Duration timeout;

  private final Source pooled;
  private final @Nullable HikariDataSource ownPool;
  private final @Nullable Borrowing borrowing;
  private final @Nullable KeptConnection spare;
  private final Source unshared;
  private final Passwords passwords;

  Connections(DatabaseType type, BackendContext context) {
    Settings settings = context.settings();
    this.type = type;
    dialect = type.dialect(settings);
    timeout = Setting.storeTimeout(settings);
    passwords = new Passwords(settings);
    DataSource given = context.dataSource();
    if (given != null) {
      for (Setting<String> other : List.of(Setting.URL, Setting.USER, Setting.PASSWORD)) {
        if (settings.find(other).isPresent()) {
          throw settings.invalid(other, "cannot go with a DataSource. Keep one of the two");
        }
      }
      Borrowing lender = new Borrowing(given, timeout);
      KeptConnection kept = new KeptConnection(lender);
      borrowing = lender;
      spare = kept;
      pooled = () -> lender.connect(kept);
      ownPool = null;
      unshared = () -> lender.connect(null);
    } else {
      String url = url(type, settings);
      Properties properties = dialect.connectionProperties(url);
      settings.find(Setting.USER).ifPresent(user -> properties.setProperty("user", user));
      settings
          .find(Setting.PASSWORD)
          .ifPresent(password -> properties.setProperty("password", password));
      Driver driver = type.driver();
      checkAccepted(driver, url, settings);
      // Even opening a SQLite file can find it busy.
      unshared = () -> dialect.execute(() -> driver.connect(url, properties));
      ownPool = pool(new DriverSource(unshared::connect), timeout);
      pooled = ownPool::getConnection;
      borrowing = null;
      spare = null;
    }
  }

  private static String url(DatabaseType type, Settings settings) {
    Optional<String> given = settings.find(Setting.URL);
    if (given.isEmpty() && type == DatabaseType.SQLITE) {
      return DEFAULT_URL;
    }
    String url =
        given.orElseThrow(
            () ->
                settings.invalid(
                    Setting.URL,
                    "is missing. Set it to "
                        + type.scheme
                        + "//host/database, or give the builder a DataSource"));
    if (!Ascii.toLowerCase(url).startsWith(type.scheme)) {
      throw settings.invalid(
          Setting.URL, "must start with " + type.scheme + " for the " + type.backend + " backend");
    }
    String rest = url.substring(type.scheme.length());
    // Checked here, since the driver would log such a URL whole.
    if (type == DatabaseType.POSTGRES
        && !rest.matches("//[^@/?]*/[^@/?]*(\\?.*)?|[^@/?]+(\\?.*)?")) {
      throw settings.invalid(
          Setting.URL,
          "must look like "
              + type.scheme
              + "//host:port/database. The user and password go in siding.user and"
              + " siding.password");
    }
    return type.scheme + rest;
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
  <T> T use(Use<T> use) {
    return use(timeout, use);
  }

  <T> T use(Duration limit, Use<T> use) {
    // A long read must not keep the spare from pushes.
    boolean brief = spare == null || limit.equals(timeout);
    for (int tries = 1; ; tries++) {
      Session session = open(brief && tries == 1 ? pooled : unshared, brief, limit);
      try (session) {
        return on(session, use);
      } catch (StoreException e) {
        // Nothing was written, and the application's pool may have new credentials by now.
        if (session.condition != Condition.DENIED || borrowing == null || tries == MOST_DENIALS) {
          throw e;
        }
      }
    }
  }

  /** A session that waits for no pool of Siding's own. */
  Session unshared(Duration limit) {
    return open(unshared, false, limit);
  }

  /** Whether a connection that was taken at this time should go back to the application's pool. */
  boolean isOverdue(long takenNanos) {
    return borrowing != null && SystemClock.nanos() - takenNanos > borrowing.longestHold.toNanos();
  }

  /** Readies a session on another thread, whenever the application's pool has one to give. */
  <T> CompletableFuture<T> replacement(Duration limit, Function<Session, T> ready) {
    Source patient = requireNonNull(borrowing)::await;
    return CompletableFuture.supplyAsync(
        () -> ready.apply(open(patient, false, limit)), Borrowing.THREADS);
  }

  Session callers(Connection transaction) {
    try {
      return new Session(transaction, dialect, null, timeout);
    } catch (SQLException e) {
      throw failure(StoreException.Kind.PERMANENT, "The caller's connection cannot be used", e);
    }
  }

  private Session open(Source source, boolean mayKeep, Duration limit) {
    Session.Release release = (connection, condition) -> release(connection, condition, mayKeep);
    try {
      Connection connection = source.connect();
      try {
        return new Session(connection, dialect, release, limit);
      } catch (SQLException e) {
        release.release(connection, Condition.MAYBE_BROKEN);
        throw e;
      }
    } catch (SQLException e) {
      throw failure(
          StoreException.Kind.TRANSIENT, "No connection to " + type.title + " could be had", e);
    }
  }

  /**
   * After a switchover, a new connection may reach the new primary where a read-only one cannot.
   */
  private void release(Connection connection, Condition condition, boolean mayKeep)
      throws SQLException {
    if (ownPool != null) {
      if (condition == Condition.READ_ONLY) {
        ownPool.getHikariPoolMXBean().softEvictConnections();
      }
      connection.close();
    } else if (condition == Condition.READ_ONLY || condition == Condition.DENIED) {
      requireNonNull(borrowing).evict(connection, requireNonNull(spare));
    } else if (mayKeep) {
      requireNonNull(spare).giveBack(connection, condition == Condition.SOUND);
    } else {
      connection.close();
    }
  }

  /** Runs work, turning the driver's errors into the engine's. */
  @CanIgnoreReturnValue
  <T> T on(Session session, Use<T> use) {
    try {
      return use.on(session);
    } catch (SQLException e) {
      StoreException.Kind kind = dialect.classify(e, session.committing);
      String state = Strings.nullToEmpty(e.getSQLState());
      if (state.equals(READ_ONLY)) {
        session.condition = Condition.READ_ONLY;
      } else if (DENIED.contains(state)) {
        session.condition = Condition.DENIED;
      } else if (kind == StoreException.Kind.TRANSIENT || kind == StoreException.Kind.UNKNOWN) {
        session.condition = Condition.MAYBE_BROKEN;
      }
      throw failure(kind, type.title + " failed", e);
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
      if (spare != null) {
        spare.close();
      }
    } catch (SQLException broken) {
      // Its pool discards it.
    }
  }
}
