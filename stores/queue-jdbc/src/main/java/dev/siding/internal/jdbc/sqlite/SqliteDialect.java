package dev.siding.internal.jdbc.sqlite;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.jdbc.Dialect;
import dev.siding.internal.jdbc.JobQueries;
import dev.siding.internal.jdbc.Schema;
import dev.siding.internal.jdbc.connection.DriverAdapter;
import dev.siding.internal.jdbc.connection.Session;
import dev.siding.internal.jdbc.connection.SqlCallable;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import java.lang.module.ModuleDescriptor.Version;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** SQLite: one writer at a time, across all processes, and the host's clock. */
final class SqliteDialect extends Dialect {
  /** Before this, a rare race between two connections could corrupt a file in WAL mode. */
  private static final Version OLDEST_VERSION = Version.parse("3.51.3");

  private static final int SYNCHRONOUS_FULL = 2;
  private static final Duration VERSION_POLL = Duration.ofMillis(10);
  private static final SharedStore.Traits TRAITS =
      new SharedStore.Traits(
          /* publishes= */ false, /* writesInParallel= */ false, Duration.ofSeconds(2));

  private static final String DESCRIBE =
      """
      SELECT sqlite_version(), file, (SELECT synchronous FROM pragma_synchronous)
      FROM pragma_database_list WHERE name = 'main'
      """;

  private final SqliteSchema schema = new SqliteSchema();
  private final WriteLock writeLock;
  private final SqliteDriver driver;

  SqliteDialect(Duration timeout) {
    writeLock = new WriteLock(timeout);
    driver = new SqliteDriver(writeLock);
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
    return new SqliteJobQueries();
  }

  @Override
  protected void inspect(Session session) throws SQLException {
    record Facts(String version, String file, int synchronous) {}
    Facts facts =
        session.queryOne(
            DESCRIBE, row -> new Facts(row.getString(1), row.getString(2), row.getInt(3)));
    if (Version.parse(facts.version).compareTo(OLDEST_VERSION) < 0) {
      throw new QueueException(
          "SQLite %s can corrupt a file that several connections write. Use org.xerial:sqlite-jdbc %s.0 or later; a BOM such as Spring Boot's may have chosen an older one (set sqlite-jdbc.version)."
              .formatted(facts.version, OLDEST_VERSION));
    }
    if (facts.file.isEmpty()) {
      throw new QueueException(
          "This SQLite database is in memory, so its jobs would not survive. Name a file, or set"
              + " siding.backend to threaded or test.");
    }
    schema.setFile(facts.file);
    writeLock.setFile(facts.file);
    if (facts.synchronous < SYNCHRONOUS_FULL) {
      Log.warn(
          "The SQLite connections are set below synchronous=FULL, so a power cut can lose the"
              + " latest pushes.");
    }
  }

  @Override
  protected SharedStore.Traits traits() {
    return TRAITS;
  }

  @Override
  protected SqlCallable<Long> now(Session session) {
    long now = Micros.of(SystemClock.now());
    return () -> now;
  }

  @Override
  protected SqlCallable<Long> begin(Session session) throws SQLException {
    session.execute("BEGIN IMMEDIATE");
    return now(session);
  }

  @Override
  protected <T> T inTransaction(Session session, Work<T> work) throws SQLException {
    return writeLock.withLocalLock(() -> super.inTransaction(session, work));
  }

  /** The one write lock covers every key. */
  @Override
  protected SqlCallable<Boolean> lockKeys(Session session, Collection<String> names, boolean wait) {
    return () -> true;
  }

  /** The data version moves when any other connection commits, and costs microseconds to read. */
  @Override
  protected Subscription subscribe(Session session) throws SQLException {
    AtomicLong seen = new AtomicLong(session.queryOne("PRAGMA data_version", Session.FIRST_LONG));
    return longest -> {
      Uninterruptibles.sleepUninterruptibly(Collections.min(List.of(longest, VERSION_POLL)));
      long version = session.queryOne("PRAGMA data_version", Session.FIRST_LONG);
      return seen.getAndSet(version) == version ? List.of() : List.of("");
    };
  }
}
