package dev.siding.internal.jdbc;

import dev.siding.JobState;
import dev.siding.internal.jdbc.connection.Connections;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The reads that need no transaction. A test's {@code clock} stands for the database's. */
record JdbcReader(
    Connections connections,
    Dialect dialect,
    JobQueries jobs,
    KeyQueries keys,
    @Nullable LongSupplier clock)
    implements StoreReader {
  /** An exact count reads every job in the state. */
  private static final Duration LONGEST_COUNT = Duration.ofMinutes(2);

  @Override
  public long now() {
    return clock != null
        ? clock.getAsLong()
        : connections.use(session -> dialect.now(session).call());
  }

  @Override
  public Snapshot snapshot(Set<JobState> states, String keyPrefix) {
    return connections.use(
        session -> {
          Snapshot found = jobs.snapshot(session, states, keyPrefix);
          if (clock == null && found.now() != 0) {
            return found;
          }
          long now = clock != null ? clock.getAsLong() : dialect.now(session).call();
          return new Snapshot(now, found.heads(), found.keys());
        });
  }

  @Override
  public Optional<JobRow> find(long id) {
    return connections.use(session -> jobs.find(session, id));
  }

  @Override
  public List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit) {
    return connections.use(session -> jobs.page(session, partition, from, backwards, limit));
  }

  @Override
  public List<KeyRecord> keys(String prefix, String after, int limit) {
    return connections.use(session -> keys.page(session, prefix, after, limit));
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return connections.use(session -> keys.find(session, names));
  }

  @Override
  public List<ListEntry> entries(ListEntry after, int limit) {
    return connections.use(session -> keys.findEntries(session, after, limit));
  }

  @Override
  public List<JobRecord> records(Collection<Long> ids, Set<JobRecord.Kind> kinds) {
    return connections.use(session -> jobs.records(session, ids, kinds));
  }

  @Override
  public long count(JobState state) {
    return connections.use(LONGEST_COUNT, session -> jobs.count(session, state));
  }

  @Override
  public List<Long> count(List<QueuePartition> partitions, int cap) {
    return connections.use(session -> jobs.count(session, partitions, cap));
  }
}
