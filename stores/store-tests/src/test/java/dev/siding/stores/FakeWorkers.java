package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.jdbc.postgres.PostgresBackend;
import dev.siding.internal.jdbc.sqlite.SqliteBackend;
import dev.siding.internal.redis.RedisBackend;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.spi.BackendContext;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Leaves in a store what worker processes would, at far less cost than starting and killing them.
 */
final class FakeWorkers implements AutoCloseable {
  private static final long HOUR = Micros.of(Duration.ofHours(1));

  final SharedStore store;
  private long lastWorker;

  FakeWorkers(Deployment app) {
    this(app, Duration.ZERO);
  }

  /** With a clock that is ahead, what these workers do stays recent however slow the test is. */
  FakeWorkers(Deployment app, Duration ahead) {
    StoreBackend backend =
        switch (app.store) {
          case SQLITE -> new SqliteBackend();
          case POSTGRES -> new PostgresBackend();
          case REDIS -> new RedisBackend();
        };
    store =
        backend.openStore(
            BackendContext.of(SettingsSources.only(app.settings())),
            ahead.isZero() ? null : () -> Micros.of(Instant.now().plus(ahead)));
  }

  /** Makes a ready job an hour old, and one that has lost so many workers in a row. */
  JobHandle havingLost(int workers, JobHandle job) {
    JobRow row = store.reader().find(Long.parseLong(job.id())).orElseThrow();
    JobRow old = JobRow.fresh(row.id(), row.spec(), row.pushed() - HOUR, row.due() - HOUR);
    store.write(
        tx -> {
          tx.delete(tx.rows(List.of(row.id()), RowLock.WAIT));
          return row;
        });
    store.write(
        tx -> {
          tx.insert(
              List.of(
                  old.waiting(old.due(), tx.now(), 0, Notes.NONE.withLost(workers))
                      .withVersion(0)));
          return row;
        });
    return job;
  }

  /** A worker that has no lease claims the first jobs of the default queue. */
  void claimWithNoLease(int jobs) {
    long worker = ++lastWorker;
    List<JobRow> claimed = store.write(tx -> tx.claim(Map.of("default", jobs), worker));
    assertThat(claimed).hasSize(jobs);
  }

  /** The same, by a worker that last renewed its lease an hour ago. */
  void claimAndFallSilent(int jobs, Duration lease) {
    claimWithNoLease(jobs);
    lease(lease, -HOUR);
  }

  void claimAndLive(int jobs) {
    claimWithNoLease(jobs);
    lease(Duration.ofHours(1), 0);
  }

  private void lease(Duration length, long offset) {
    String name = "worker/" + lastWorker;
    store.write(
        tx -> {
          tx.putKeys(
              List.of(
                  new KeyRecord(
                      name, Micros.of(length), tx.now() + offset, "v2 1@host\n4\nexcept")));
          return name;
        });
  }

  @Override
  public void close() {
    store.close();
  }
}
