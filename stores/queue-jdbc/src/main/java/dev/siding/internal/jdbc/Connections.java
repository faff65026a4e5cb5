package dev.siding.internal.jdbc;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.internal.Passwords;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.Text;
import dev.siding.internal.store.StoreException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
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
  private static final String READ_ONLY = "25006";

  final Product product;
  final Dialect dialect;
  final Duration timeout;

  private final Source pooled;
  private final @Nullable HikariDataSource ownPool;
  private final @Nullable KeptConnection spare;
  private final Source unshared;
  private final Passwords passwords;

  Connections(Product product, Setup setup) {
    Settings settings = setup.settings();
    this.product = product;
    dialect = product.dialect(settings);
    timeout = Setting.storeTimeout(settings);
    passwords = new Passwords(settings);
    DataSource given = setup.dataSource();
    if (given != null) {
      for (Setting<String> other : List.of(Setting.URL, Setting.USER, Setting.PASSWORD)) {
        if (settings.find(other).isPresent()) {
          throw settings.invalid(other, "cannot go with a DataSource. Keep one of the two");
        }
      }
      Borrowing borrowing = new Borrowing(given, timeout);
      KeptConnection kept = new KeptConnection(given);
      spare = kept;
      pooled = () -> borrowing.connect(kept);
      ownPool = null;
      unshared = () -> borrowing.connect(null);
    } else {
      String url = url(product, settings);
      Properties properties = dialect.connectionProperties();
      settings.find(Setting.USER).ifPresent(user -> properties.setProperty("user", user));
      settings
          .find(Setting.PASSWORD)
          .ifPresent(password -> properties.setProperty("password", password));
      Driver driver = product.driver();
      checkAccepted(driver, url, settings);
      // Even opening a SQLite file can find it busy.
      unshared = () -> dialect.execute(() -> driver.connect(url, properties));
      ownPool = pool(driver, url, properties, timeout);
      pooled = ownPool::getConnection;
      spare = null;
    }
  }

  private static String url(Product product, Settings settings) {
    Optional<String> given = settings.find(Setting.URL);
    if (given.isEmpty() && product == Product.SQLITE) {
      return DEFAULT_URL;
    }
    String url =
        given.orElseThrow(
            () ->
                settings.invalid(
                    Setting.URL,
                    "is missing. Set it to "
                        + product.scheme
                        + "//host/database, or give the builder a DataSource"));
    if (!Ascii.toLowerCase(url).startsWith(product.scheme)) {
      throw settings.invalid(
          Setting.URL,
          "must start with " + product.scheme + " for the " + product.backend + " backend");
    }
    String rest = url.substring(product.scheme.length());
    // Checked here, since the driver would log such a URL whole.
    if (product == Product.POSTGRES && !rest.matches("//[^@/?]*/[^@/?]*(\\?.*)?|[^@/?]+(\\?.*)?")) {
      throw settings.invalid(
          Setting.URL,
          "must look like "
              + product.scheme
              + "//host:port/database. The user and password go in siding.user and"
              + " siding.password");
    }
    return product.scheme + rest;
  }

  /** The pool's own complaint would show the URL. */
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

  private static HikariDataSource pool(
      Driver driver, String url, Properties properties, Duration timeout) {
    HikariConfig config = new HikariConfig();
    config.setPoolName("siding");
    config.setDriverClassName(driver.getClass().getName());
    config.setJdbcUrl(url);
    config.setDataSourceProperties(properties);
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
    try (Session session = open(brief ? pooled : unshared, brief ? spare : null, limit)) {
      return on(session, use);
    }
  }

  /** A session that waits for no pool of Siding's own. */
  Session unshared(Duration limit) {
    return open(unshared, null, limit);
  }

  Session callers(Connection transaction) {
    try {
      return new Session(transaction, dialect, null, timeout);
    } catch (SQLException e) {
      throw failure(StoreException.Kind.LASTING, "The caller's connection cannot be used", e);
    }
  }

  private Session open(Source source, @Nullable KeptConnection keeper, Duration limit) {
    Session.Release release =
        keeper != null ? keeper::giveBack : (connection, sound) -> connection.close();
    try {
      Connection connection = source.connect();
      try {
        return new Session(connection, dialect, release, limit);
      } catch (SQLException e) {
        release.release(connection, false);
        throw e;
      }
    } catch (SQLException e) {
      throw failure(
          StoreException.Kind.PASSING, "No connection to " + product.title + " could be had", e);
    }
  }

  /** Runs work, turning the driver's errors into the engine's. */
  @CanIgnoreReturnValue
  <T> T on(Session session, Use<T> use) {
    try {
      return use.on(session);
    } catch (SQLException e) {
      StoreException.Kind kind = dialect.classify(e, session.committing);
      session.failed |= kind == StoreException.Kind.PASSING || kind == StoreException.Kind.UNKNOWN;
      if (ownPool != null && !session.callers && READ_ONLY.equals(e.getSQLState())) {
        // After a failover, a new connection may reach the new primary.
        ownPool.getHikariPoolMXBean().softEvictConnections();
      }
      throw failure(kind, product.title + " failed", e);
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
