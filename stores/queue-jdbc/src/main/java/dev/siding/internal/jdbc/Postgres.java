package dev.siding.internal.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.QueueException;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.StoreException;
import java.lang.reflect.Array;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

  private final ImmutableMap<String, String> statements = Statements.of(Product.POSTGRES);
  private final Map<String, String> reads = new ConcurrentHashMap<>();
  private final String begin = String.join(";\n", sql("begin"), sql("plan"), sql("limit-waits"));
  private final String append = String.join(";\n", sql("limit-locks"), sql("insert"));
  private final String appendOne = String.join(";\n", sql("limit-locks"), sql("append-one"));
  private final String longestIdleMillis;
  private final long timeoutSeconds;

  /** Behind a pooler, a connection is a different session from one transaction to the next. */
  private volatile boolean pooled = true;

  Postgres(Settings settings) {
    longestIdleMillis =
        Long.toString(Math.max(2000, Math.min(Setting.lease(settings).toMillis(), 600_000)));
    timeoutSeconds = Setting.storeTimeout(settings).toSeconds();
  }

  @Override
  public String sql(String name) {
    return requireNonNull(statements.get(name), name);
  }

  @Override
  public Properties connectionProperties() {
    Properties properties = new Properties();
    for (String limit : List.of("connectTimeout", "socketTimeout", "loginTimeout")) {
      properties.setProperty(limit, Long.toString(timeoutSeconds));
    }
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
    return session.run(begin, Session.FIRST_LONG, longestIdleMillis).get(0);
  }

  @Override
  public long now(Session session) throws SQLException {
    return session.one("now", Session.FIRST_LONG);
  }

  @Override
  public void lockSchema(Session session) throws SQLException {
    session.execute("lock-schema");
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
    if (stamp && rows == 1) {
      session.run(
          session.callers ? sql("append-one") : appendOne,
          row -> true,
          Arrays.stream(columns).map(column -> Array.get(column, 0)).toArray());
    } else if (!stamp && !session.callers && rows > MOST_APPENDED) {
      Copy.send(session.connection, sql("copy"), columns);
    } else {
      session.run(
          stamp && !session.callers ? append : sql("insert"),
          row -> true,
          ObjectArrays.concat((Object) (stamp ? 1L : 0L), columns));
    }
  }

  @Override
  public void forEachRow(Session session, String name, Object... columns) throws SQLException {
    session.execute(name, columns);
  }

  @Override
  public List<Row> claim(
      Session session, String queue, Place from, int most, long bytes, long worker, long now)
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
        .sorted(Comparator.comparing(Fronts::placeWhenReady))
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
            .mapToInt(name -> Math.floorMod(name.hashCode(), STRIPES))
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
  public long renew(Session session, Key key) throws SQLException {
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
    session.execute("listen");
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
        session.execute("unlisten");
        connection.getNotifications();
      }
    };
  }

  @Override
  public boolean publishes() {
    return true;
  }

  @Override
  public Duration pollInterval() {
    return pooled ? Duration.ofMillis(250) : Duration.ofSeconds(2);
  }

  @Override
  public StoreException.Kind classify(SQLException error, boolean committing) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (state.isEmpty() || state.startsWith("08") || state.startsWith("57P")) {
      return committing ? StoreException.Kind.UNKNOWN : StoreException.Kind.PASSING;
    }
    if (state.equals("55P03")) {
      return StoreException.Kind.BUSY;
    }
    if (state.equals("23505")) {
      return StoreException.Kind.DUPLICATE;
    }
    return PASSING.contains(state) || isConflict(error)
        ? StoreException.Kind.PASSING
        : StoreException.Kind.LASTING;
  }

  @Override
  public boolean isConflict(SQLException error) {
    return CONFLICTS.contains(Strings.nullToEmpty(error.getSQLState()));
  }
}
