package dev.siding.internal.jdbc;

import dev.siding.JobState;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.StateCodes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The reads that need no transaction. */
record JdbcCatalog(Connections connections, @Nullable LongSupplier clock) implements Catalog {
  private static final int KEY = -1;
  private static final int TIME = -2;

  /** An exact count reads every job in the state. */
  private static final Duration LONGEST_COUNT = Duration.ofMinutes(2);

  @Override
  public long now() {
    return clock != null
        ? clock.getAsLong()
        : connections.use(session -> session.dialect.now(session));
  }

  @Override
  public Survey survey(Set<JobState> states, String keyPrefix) {
    List<Long> codes = states.stream().map(state -> (long) StateCodes.of(state)).toList();
    return connections.use(
        session -> {
          List<Head> heads = new ArrayList<>();
          List<Key> keys = new ArrayList<>();
          Long now = null;
          for (Map.Entry<Integer, Key> found :
              session.read(
                  "survey",
                  row -> Map.entry(row.getInt(1), Rows.key(row, 2)),
                  session.dialect.setOfIds(codes),
                  keyPrefix,
                  Key.endOf(keyPrefix))) {
            Key key = found.getValue();
            switch (found.getKey()) {
              case KEY -> keys.add(key);
              case TIME -> now = key.time();
              default ->
                  heads.add(
                      new Head(new Line(StateCodes.state(found.getKey()), key.name()), key.time()));
            }
          }
          return new Survey(
              clock != null ? clock.getAsLong() : now != null ? now : session.dialect.now(session),
              heads,
              keys);
        });
  }

  @Override
  public Optional<Row> find(long id) {
    return connections.use(session -> session.read("find", Rows.reader(), id)).stream().findFirst();
  }

  @Override
  public List<Row> page(Line line, Place from, boolean backwards, int limit) {
    return connections.use(
        session ->
            session.read(
                backwards ? "page-backwards" : "page",
                Rows.reader(),
                StateCodes.of(line.state()),
                line.queue(),
                from.rank(),
                from.at(),
                from.id(),
                limit));
  }

  @Override
  public List<Key> keys(String prefix, String after, int limit) {
    return connections.use(
        session ->
            session.read(
                "keys",
                Rows.KEY,
                after.isEmpty() ? prefix : after,
                Key.endOf(prefix),
                after,
                limit));
  }

  @Override
  public List<Key> findKeys(Collection<String> names) {
    return connections.use(
        session -> session.read("peek-keys", Rows.KEY, session.dialect.setOfNames(names)));
  }

  @Override
  public List<Link> links(Link after, int limit) {
    return connections.use(
        session ->
            session.read("list-links", Rows.LINK, after.name(), after.order(), after.id(), limit));
  }

  @Override
  public List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds) {
    List<String> names = kinds.stream().map(JobRecord.Kind::name).toList();
    return connections.use(
        session ->
            session.read(
                "records",
                Rows.RECORD,
                session.dialect.setOfIds(jobs),
                session.dialect.setOfNames(names)));
  }

  @Override
  public long count(JobState state) {
    return connections
        .use(
            LONGEST_COUNT,
            session -> session.read("count", Session.FIRST_LONG, StateCodes.of(state)))
        .get(0);
  }

  @Override
  public long count(Line line, int cap) {
    return connections
        .use(
            session ->
                session.read(
                    "count-line",
                    Session.FIRST_LONG,
                    StateCodes.of(line.state()),
                    line.queue(),
                    cap))
        .get(0);
  }
}
