package dev.siding.internal.jdbc;

import dev.siding.JobState;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StateCodes;
import dev.siding.internal.store.StoreReader;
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
record JdbcCatalog(Connections connections, @Nullable LongSupplier clock) implements StoreReader {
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
  public Snapshot snapshot(Set<JobState> states, String keyPrefix) {
    List<Long> codes = states.stream().map(state -> (long) StateCodes.of(state)).toList();
    return connections.use(
        session -> {
          List<Head> heads = new ArrayList<>();
          List<KeyRecord> keys = new ArrayList<>();
          Long now = null;
          for (Map.Entry<Integer, KeyRecord> found :
              session.read(
                  "survey",
                  row -> Map.entry(row.getInt(1), Rows.key(row, 2)),
                  session.dialect.setOfIds(codes),
                  keyPrefix,
                  KeyRecord.endOf(keyPrefix))) {
            KeyRecord key = found.getValue();
            switch (found.getKey()) {
              case KEY -> keys.add(key);
              case TIME -> now = key.time();
              default ->
                  heads.add(
                      new Head(
                          new QueuePartition(StateCodes.state(found.getKey()), key.name()),
                          key.time()));
            }
          }
          return new Snapshot(
              clock != null ? clock.getAsLong() : now != null ? now : session.dialect.now(session),
              heads,
              keys);
        });
  }

  @Override
  public Optional<JobRow> find(long id) {
    return connections.use(session -> session.read("find", Rows.reader(), id)).stream().findFirst();
  }

  @Override
  public List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit) {
    return connections.use(
        session ->
            session.read(
                backwards ? "page-backwards" : "page",
                Rows.reader(),
                StateCodes.of(partition.state()),
                partition.queue(),
                from.rank(),
                from.at(),
                from.id(),
                limit));
  }

  @Override
  public List<KeyRecord> keys(String prefix, String after, int limit) {
    return connections.use(
        session ->
            session.read(
                "keys",
                Rows.KEY,
                after.isEmpty() ? prefix : after,
                KeyRecord.endOf(prefix),
                after,
                limit));
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return connections.use(
        session -> session.read("peek-keys", Rows.KEY, session.dialect.setOfNames(names)));
  }

  @Override
  public List<ListEntry> entries(ListEntry after, int limit) {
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
  public long count(QueuePartition partition, int cap) {
    return connections
        .use(
            session ->
                session.read(
                    "count-line",
                    Session.FIRST_LONG,
                    StateCodes.of(partition.state()),
                    partition.queue(),
                    cap))
        .get(0);
  }
}
