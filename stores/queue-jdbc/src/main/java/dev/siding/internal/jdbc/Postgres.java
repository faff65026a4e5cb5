package dev.siding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MapMaker;
import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.StoreException;
import dev.siding.spi.Settings;
import java.lang.reflect.Array;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.postgresql.PGStatement;

/** PostgreSQL: rows travel as arrays, one statement for a whole batch. */
final class Postgres implements Dialect {
  /** Past this, COPY is worth a transaction. */
  private static final int MOST_APPENDED = 200;

  /** Part of the stored format: all processes must lock the same stripe for a name. */
  private static final int STRIPES = 251;

  private static final int OLDEST_VERSION = 13;
  private static final ImmutableSet<String> CONFLICTS = ImmutableSet.of("40001", "40P01");

  /** Read-only, a cancel, an idle transaction's end, too many connections. */
  private static final ImmutableSet<String> PASSING =
      ImmutableSet.of("25006", "57014", "25P03", "53300");

  private static final String PAYLOAD_START = "substr(payload, 1, 16384)";

  private final Settings settings;
  private final Map<String, String> reads = new ConcurrentHashMap<>();

  /** The driver's connections that callers have given, and that lead to this store. */
  private final Set<PGConnection> checked =
      Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

  private final String longestIdleMillis;
  private final long timeoutSeconds;

  /** Behind a pooler, a connection is a different session from one transaction to the next. */
  private volatile boolean pooled = true;

  private volatile ImmutableMap<String, String> statements = Statements.of(DatabaseType.POSTGRES);
  private volatile PostgresSchema schema = new PostgresSchema("public");
  private volatile List<String> identity = List.of();
  private volatile int lockOffset;

  Postgres(Settings settings) {
    this.settings = settings;
    longestIdleMillis =
        Long.toString(Math.max(2000, Math.min(Setting.lease(settings).toMillis(), 600_000)));
    timeoutSeconds = Setting.storeTimeout(settings).toSeconds();
  }

  @Override
  public String sql(String name) {
    return requireNonNull(statements.get(name), name);
  }

  @Override
  public Properties connectionProperties(String url) {
    Properties properties = new Properties();
    int hosts = 1 + CharMatcher.is(',').countIn(url.replaceFirst("(//[^/]*)/.*|\\?.*", "$1"));
    if (hosts > 1) {
      // By default the driver takes the first that answers, even a standby.
      properties.setProperty("targetServerType", "primary");
    }
    // A silent host must leave time for the next.
    properties.setProperty("connectTimeout", Long.toString(Math.max(1, timeoutSeconds / hosts)));
    properties.setProperty("loginTimeout", Long.toString(timeoutSeconds * hosts));
    properties.setProperty("socketTimeout", Long.toString(timeoutSeconds));
    properties.setProperty("ApplicationName", "siding");
    // A failed row's detail would repeat the job's fields in the log.
    properties.setProperty("logServerErrorDetail", "false");
    return properties;
  }

  @Override
  public void inspect(Session session) throws SQLException {
    List<String> facts =
        session.one(
            "describe", row -> List.of(row.getString(1), row.getString(2), row.getString(3)));
    if (!List.of("UTF8", "SQL_ASCII").contains(facts.get(1))) {
      throw new QueueException(
          "The database's encoding is "
              + facts.get(1)
              + ", which cannot hold every job. Use one created with ENCODING 'UTF8'.");
    }
    int version = Integer.parseInt(facts.get(2)) / 10_000;
    if (version < OLDEST_VERSION) {
      throw new QueueException(
          "Siding needs PostgreSQL " + OLDEST_VERSION + " or later, and this is " + version + ".");
    }
    pooled =
        session.connection.unwrap(PGConnection.class).getBackendPID()
            != Integer.parseInt(facts.get(0));
    schema = PostgresSchema.choose(session, settings);
    statements = statementsFor(facts.get(1));
  }

  private ImmutableMap<String, String> statementsFor(String encoding) {
    String payloadStart = encoding.equals("UTF8") ? PAYLOAD_START : sql("payload-start-in-bytes");
    Map<String, String> all = new HashMap<>(statements);
    // Each of these is sent in one round trip.
    all.put("begin", joined("begin", "plan", "limit-waits"));
    all.put("own-insert", joined("begin-insert", "insert"));
    all.put("own-append-one", joined("begin-insert", "append-one"));
    all.put("begin-copy", joined("begin-insert", "row-security"));
    all.put("own-take-keys", joined("wait-briefly", "take-keys", "wait-as-usual"));
    all.replaceAll((name, sql) -> schema.qualify(sql.replace(PAYLOAD_START, payloadStart)));
    return ImmutableMap.copyOf(all);
  }

  private String joined(String... names) {
    return Arrays.stream(names).map(this::sql).collect(Collectors.joining(";\n"));
  }

  @Override
  public boolean hasTables(Session session) throws SQLException {
    return !session.query("has-tables", row -> true, schema.name()).isEmpty();
  }

  @Override
  public void identify(Session session) throws SQLException {
    identity = session.query("identity", row -> row.getString(1));
    lockOffset = session.one("lock-offset", row -> row.getInt(1));
  }

  /** A connection stays with its database, and statements name the schema, so once is enough. */
  @Override
  public boolean isSameStore(Session session) throws SQLException {
    PGConnection connection = session.connection.unwrap(PGConnection.class);
    // An error would abort the caller's transaction, so only a table that exists is read.
    if (!checked.contains(connection)
        && !session.query("has-identity", row -> true, schema.name()).isEmpty()
        && session.query("identity", row -> row.getString(1)).equals(identity)) {
      checked.add(connection);
    }
    return checked.contains(connection);
  }

  /**
   * A caller's transaction has none of our planner settings, so its plans must not be kept, unless
   * there is only one.
   */
  @Override
  public void configure(PreparedStatement statement, String sql, Session session)
      throws SQLException {
    if (pooled || (session.callers && !sql.equals(sql("append-one")))) {
      statement.unwrap(PGStatement.class).setPrepareThreshold(0);
    }
  }

  @Override
  public String sqlToRead(String name) {
    return reads.computeIfAbsent(name, any -> sql("plan") + ";\n" + sql(name));
  }

  @Override
  public long begin(Session session) throws SQLException {
    return session.one("begin", Session.FIRST_LONG, longestIdleMillis);
  }

  @Override
  public long now(Session session) throws SQLException {
    return session.one("now", Session.FIRST_LONG);
  }

  @Override
  public void lockSchema(Session session) throws SQLException {
    session.execute("lock-schema");
    // IF NOT EXISTS would need the right to create schemas even if this one is there.
    if (session.query("has-schema", row -> true, schema.name()).isEmpty()) {
      session.run("CREATE SCHEMA " + schema.quoted(), row -> true);
    }
    session.execute("use-schema", schema.quoted());
  }

  @Override
  public Object setOfIds(Collection<Long> ids) {
    return Longs.toArray(ids);
  }

  @Override
  public Object setOfNames(Collection<String> names) {
    return names.toArray(new String[0]);
  }

  @Override
  public boolean stamps(int rows) {
    return rows <= MOST_APPENDED;
  }

  @Override
  public void insert(Session session, Object[] columns, boolean stamp) throws SQLException {
    int rows = Array.getLength(columns[0]);
    Object block = lockOfBlock(Array.getLong(columns[0], 0));
    if (!stamp && !session.callers && rows > MOST_APPENDED && beginCopy(session, block)) {
      Copy.send(session.connection, sql("copy"), columns);
      return;
    }
    boolean one = stamp && rows == 1;
    Object[] values =
        one
            ? Arrays.stream(columns).map(column -> Array.get(column, 0)).toArray()
            : ObjectArrays.concat((Object) (stamp ? 1L : 0L), columns);
    if (session.callers) {
      session.execute(one ? "append-one" : "insert", values);
    } else {
      session.execute(one ? "own-append-one" : "own-insert", ObjectArrays.concat(block, values));
    }
  }

  /** False under row-level security, which refuses COPY. */
  private boolean beginCopy(Session session, Object block) throws SQLException {
    return !session.one(
        "begin-copy", row -> row.getBoolean(1), block, schema.qualify("siding_jobs"));
  }

  /** An id's high half is the block of the process that pushed it. */
  private static int lockOfBlock(long id) {
    return ~(int) (id >>> Integer.SIZE);
  }

  @Override
  public List<String> inserting(Session session, long id) throws SQLException {
    return session.query("inserting", row -> row.getString(1), lockOfBlock(id));
  }

  @Override
  public List<KeyRecord> takeKeys(Session session, Object[] columns) throws SQLException {
    return session.query(session.callers ? "take-keys" : "own-take-keys", Rows.KEY, columns);
  }

  @Override
  public void forEachRow(Session session, String name, Object... columns) throws SQLException {
    session.execute(name, columns);
  }

  @Override
  public List<JobRow> claim(
      Session session, String queue, Cursor from, int most, long bytes, long worker, long now)
      throws SQLException {
    return session
        .query(
            "claim",
            Rows.reader(),
            now,
            now,
            worker,
            queue,
            from.rank(),
            from.at(),
            from.id(),
            most,
            bytes)
        .stream()
        .sorted(Comparator.comparing(ClaimCursors::placeWhenReady))
        .toList();
  }

  @Override
  public <T> List<T> queryEachRow(
      Session session, String name, Session.Reader<T> reader, Object... columns)
      throws SQLException {
    return session.query(name, reader, columns);
  }

  @Override
  public boolean lockNames(Session session, Collection<String> names, boolean wait)
      throws SQLException {
    int[] stripes =
        names.stream()
            .mapToInt(name -> lockOffset + Math.floorMod(name.hashCode(), STRIPES))
            .distinct()
            .sorted()
            .toArray();
    return session.one(wait ? "lock-stripes" : "try-stripes", Session.FIRST_LONG, (Object) stripes)
            == 0
        || wait;
  }

  @Override
  public List<Long> apply(Session session, long[] ids, Object[] columns) throws SQLException {
    List<Long> written = session.query("apply", Session.FIRST_LONG, columns);
    if (written.size() == ids.length) {
      return List.of();
    }
    // An id stands twice if this process lost a job and claimed it again. Reading settles which
    // won.
    List<Long> stale = new ArrayList<>();
    Set<Long> unmatched = new HashSet<>(written);
    for (long id : ids) {
      if (!unmatched.remove(id)) {
        stale.add(id);
      }
    }
    return stale;
  }

  @Override
  public long renew(Session session, KeyRecord key) throws SQLException {
    return session.one(
        "renew", Session.FIRST_LONG, key.name(), key.counter(), key.time(), key.text());
  }

  @Override
  public boolean leavesDeadEntries() {
    return true;
  }

  @Override
  public Hearing hear(Session session) throws SQLException {
    if (pooled) {
      return longest -> {
        Uninterruptibles.sleepUninterruptibly(longest);
        return List.of();
      };
    }
    session.run("LISTEN " + schema.channel(), row -> true);
    PGConnection connection = session.connection.unwrap(PGConnection.class);
    return new Hearing() {
      @Override
      public List<String> await(Duration longest) throws SQLException {
        // 0 would wait for ever. A dead link looks idle here, until the next renewal times out.
        PGNotification[] heard = connection.getNotifications((int) Math.max(1, longest.toMillis()));
        return heard == null
            ? List.of()
            : Arrays.stream(heard).map(PGNotification::getParameter).toList();
      }

      @Override
      public void stop() throws SQLException {
        session.run("UNLISTEN " + schema.channel(), row -> true);
        connection.getNotifications();
      }
    };
  }

  @Override
  public boolean publishes() {
    return true;
  }

  @Override
  public void publish(Session session, String message) throws SQLException {
    session.execute("notify", schema.channel(), message);
  }

  @Override
  public Duration pollInterval() {
    return pooled ? Duration.ofMillis(250) : Duration.ofSeconds(2);
  }

  @Override
  public StoreException.Kind classify(SQLException error, boolean committing) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (state.isEmpty() || state.startsWith("08") || state.startsWith("57P")) {
      return committing ? StoreException.Kind.UNKNOWN : StoreException.Kind.TRANSIENT;
    }
    if (state.equals("55P03")) {
      return StoreException.Kind.BUSY;
    }
    if (state.equals("23505")) {
      return StoreException.Kind.DUPLICATE;
    }
    return PASSING.contains(state) || isConflict(error)
        ? StoreException.Kind.TRANSIENT
        : StoreException.Kind.PERMANENT;
  }

  @Override
  public boolean isConflict(SQLException error) {
    return CONFLICTS.contains(Strings.nullToEmpty(error.getSQLState()));
  }
}
