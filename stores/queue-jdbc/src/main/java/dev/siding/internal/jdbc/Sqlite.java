package dev.siding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.json.RowText;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;

/** SQLite: one writer at a time, across all processes, and the host's clock. */
final class Sqlite implements Dialect {
  /** Before this, a rare race between two connections could corrupt a file in WAL mode. */
  private static final Version OLDEST_VERSION = Version.parse("3.51.3");

  private static final int BUSY = 5;
  private static final int CONSTRAINT = 19;
  private static final int SYNCHRONOUS_FULL = 2;
  private static final Duration LOOK = Duration.ofMillis(10);

  private final ImmutableMap<String, String> statements = Statements.of(DatabaseType.SQLITE);

  private final SqliteInsert insert = new SqliteInsert(sql("insert"), sql("insert-run"));

  /** This process's writers queue here, in order, rather than all polling the file. */
  private final ReentrantLock writer = new ReentrantLock(true);

  private final Duration timeout;
  private volatile String file = "";
  private volatile File log = new File("");

  Sqlite(Settings settings) {
    if (settings.find(Setting.SCHEMA).isPresent()) {
      throw settings.invalid(
          Setting.SCHEMA, "means nothing on SQLite. Give each application a file of its own");
    }
    timeout = Setting.storeTimeout(settings);
  }

  @Override
  public String sql(String name) {
    String own =
        switch (name) {
          case "lock", "try-lock" -> "peek";
          case "links" -> "list-links";
          default -> name;
        };
    return requireNonNull(statements.get(own), name);
  }

  @Override
  public Properties connectionProperties(String url) {
    Properties properties = new Properties();

    properties.setProperty("synchronous", "FULL");
    // SQLite's own wait sleeps up to 100 ms at a time, and so starves beside a busy writer.
    properties.setProperty("busy_timeout", "1");
    properties.setProperty("cache_size", "-16000");
    properties.setProperty("journal_size_limit", "67108864");
    properties.setProperty("jdbc.get_generated_keys", "false");
    return properties;
  }

  @Override
  public void inspect(Session session) throws SQLException {
    List<String> facts =
        session.one(
            "describe", row -> List.of(row.getString(1), row.getString(2), row.getString(3)));
    if (Version.parse(facts.get(0)).compareTo(OLDEST_VERSION) < 0) {
      throw new QueueException(
          "SQLite %s can corrupt a file that several connections write. Use org.xerial:sqlite-jdbc %s.0 or later; a BOM such as Spring Boot's may have chosen an older one (set sqlite-jdbc.version)."
              .formatted(facts.get(0), OLDEST_VERSION));
    }
    if (facts.get(1).isEmpty()) {
      throw new QueueException(
          "This SQLite database is in memory, so its jobs would not survive. Name a file, or set"
              + " siding.backend to threaded or test.");
    }
    file = facts.get(1);
    log = new File(file + "-wal");

    if (Integer.parseInt(facts.get(2)) < SYNCHRONOUS_FULL) {
      Log.warn(
          "The SQLite connections are set below synchronous=FULL, so a power cut can lose the"
              + " latest pushes.");
    }
  }

  @Override
  public void prepare(Session session) throws SQLException {
    if (session.one("is-empty", row -> row.getBoolean(1))) {
      hideFromOthers();
    }
    if (!session.one("use-wal", row -> row.getString(1)).equals("wal")) {
      throw new QueueException(
          "The SQLite file cannot be put in WAL mode. Keep it on a local disk.");
    }
  }

  /** SQLite gives a new -wal or -shm the file's permissions, but they may be there already. */
  private void hideFromOthers() {
    for (String suffix : List.of("", "-wal", "-shm")) {
      try {
        Path path = Path.of(file + suffix);
        if (Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_READ)) {
          Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-------"));
        }
      } catch (NoSuchFileException | UnsupportedOperationException nothingToChange) {
        // On Windows, the folder decides.
      } catch (IOException e) {
        Log.warn("Other users can read the jobs in the SQLite file. " + Text.describe(e));
      }
    }
  }

  @Override
  public boolean hasTables(Session session) throws SQLException {
    return !session.query("has-tables", row -> true).isEmpty();
  }

  /** An attached file does not count: in WAL mode, a commit to two files is not atomic. */
  @Override
  public boolean isSameStore(Session session) throws SQLException {
    String main = session.one("databases", row -> row.getString("file"));
    try {
      return main.equals(file) || Files.isSameFile(Path.of(main), Path.of(file));
    } catch (IOException e) {
      return false;
    }
  }

  /** Waits for other writers for as long as they make progress, as the log's time shows. */
  private final class Patience {
    private long since = SystemClock.nanos();
    private long logTime = log.lastModified();

    boolean hasRunOut() {
      if (SystemClock.nanos() - since < timeout.toNanos()) {
        return false;
      }
      long before = logTime;
      logTime = log.lastModified();
      since = SystemClock.nanos();
      return logTime == before;
    }
  }

  @Override
  public <T> T execute(Execution<T> execution) throws SQLException {
    Patience patience = null;
    while (true) {
      try {
        return execution.run();
      } catch (SQLException e) {
        if (e.getErrorCode() != BUSY) {
          throw e;
        }
        if (Text.message(e).contains("BUSY_SNAPSHOT")) {
          throw new SQLException(
              "The transaction has read data that another has since changed, so it cannot write."
                  + " Begin it with transaction_mode=IMMEDIATE.",
              e);
        }
        patience = patience == null ? new Patience() : patience;
        if (patience.hasRunOut()) {
          throw locked();
        }
        Uninterruptibles.sleepUninterruptibly(
            ThreadLocalRandom.current().nextLong(100, 1000), TimeUnit.MICROSECONDS);
      }
    }
  }

  private SQLException locked() {
    return new SQLException(
        "Another transaction has held the file's write lock for "
            + Text.duration(timeout)
            + " with no progress. If it is the caller's own, push with within(connection).",
        null,
        BUSY);
  }

  @Override
  public long begin(Session session) throws SQLException {
    if (!Uninterruptibles.tryLockUninterruptibly(writer, Duration.ZERO)) {
      Patience patience = new Patience();
      while (!Uninterruptibles.tryLockUninterruptibly(writer, timeout)) {
        if (patience.hasRunOut()) {
          throw locked();
        }
      }
    }
    try {
      session.execute("begin");
      return now(session);
    } catch (SQLException | RuntimeException | Error e) {
      writer.unlock();
      throw e;
    }
  }

  @Override
  public void ended() {
    writer.unlock();
  }

  @Override
  public long now(Session session) {
    return Micros.of(SystemClock.now());
  }

  @Override
  public Object setOfIds(Collection<Long> ids) {
    return Arrays.toString(Longs.toArray(ids));
  }

  @Override
  public Object setOfNames(Collection<String> names) {
    return RowText.array(names);
  }

  @Override
  public boolean stamps(int rows) {
    return false;
  }

  @Override
  public void insert(Session session, Object[] columns, boolean stamp) throws SQLException {
    insert.insert(session, columns);
  }

  @Override
  public void forEachRow(Session session, String name, Object... columns) throws SQLException {
    session.batch(name, columns);
  }

  @Override
  public List<JobRow> claim(
      Session session, String queue, Cursor from, int most, long bytes, long worker, long now)
      throws SQLException {
    AtomicLong room = new AtomicLong(bytes);
    List<JobRow> rows =
        session
            .readWhile(
                sql("ready"),
                Rows.reader(),
                row -> room.addAndGet(-((String) row.spec().payload).length()) > 0,
                queue,
                most)
            .stream()
            .map(row -> row.claimed(worker, now))
            .toList();
    if (!rows.isEmpty()) {
      session.batch(
          "claim",
          new Object[] {
            Rows.longs(rows, JobRow::at),
            Rows.longs(rows, JobRow::started),
            Rows.longs(rows, JobRow::worker),
            Rows.longs(rows, JobRow::id)
          });
    }
    return rows;
  }

  @Override
  public <T> List<T> queryEachRow(
      Session session, String name, Session.Reader<T> reader, Object... columns)
      throws SQLException {
    return session.queryEach(name, reader, columns);
  }

  @Override
  public List<Long> apply(Session session, long[] ids, Object[] columns) throws SQLException {
    int[] counts = session.batch("apply", columns);
    return IntStream.range(0, ids.length)
        .filter(i -> counts[i] == 0)
        .mapToObj(i -> ids[i])
        .toList();
  }

  @Override
  public long renew(Session session, KeyRecord key) throws SQLException {
    return session.inTransaction(
        now ->
            session.one(
                "renew",
                Session.FIRST_LONG,
                key.name(),
                key.counter(),
                key.time() == 0 ? now : key.time(),
                key.text()));
  }

  @Override
  public boolean leavesDeadEntries() {
    return false;
  }

  /** The data version moves when any other connection commits, and costs microseconds to read. */
  @Override
  public Hearing hear(Session session) throws SQLException {
    AtomicLong seen = new AtomicLong(session.one("data-version", Session.FIRST_LONG));
    return longest -> {
      Uninterruptibles.sleepUninterruptibly(Collections.min(List.of(longest, LOOK)));
      long version = session.one("data-version", Session.FIRST_LONG);
      return seen.getAndSet(version) == version ? List.of() : List.of("");
    };
  }

  @Override
  public boolean publishes() {
    return false;
  }

  @Override
  public Duration pollInterval() {
    return Duration.ofSeconds(2);
  }

  @Override
  public StoreException.Kind classify(SQLException error, boolean committing) {
    return switch (error.getErrorCode()) {
      case BUSY -> StoreException.Kind.TRANSIENT;
      case CONSTRAINT -> StoreException.Kind.DUPLICATE;
      // A log that was written but not synced may yet be found whole.
      default ->
          committing && Text.message(error).contains("IOERR_FSYNC")
              ? StoreException.Kind.UNKNOWN
              : StoreException.Kind.PERMANENT;
    };
  }
}
