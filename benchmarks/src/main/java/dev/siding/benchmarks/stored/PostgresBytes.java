package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.SharedRun;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import dev.siding.benchmarks.Trial;
import java.util.ArrayList;
import java.util.List;

/** Bytes of write-ahead log and of storage for each job, from its push to its deletion. */
public final class PostgresBytes implements Trial {
  private static final int JOBS = Sizes.scaled(50_000);
  private static final String LOG = "SELECT pg_current_wal_insert_lsn() - '0/0'";
  private static final String SIZE = "SELECT sum(%s(relid)) FROM pg_stat_user_tables";

  private final Siding siding;
  private final List<Double> others = new ArrayList<>();

  public PostgresBytes(String name, String url) {
    siding = new Siding(url);
  }

  static List<Row> rows(StoreFactory stores) {
    return SharedRun.rows(
        "bytes",
        Unit.BYTES,
        List.of(Contender.SIDING),
        name ->
            stores.withEmptyStore(
                url -> Rounds.forkedAll(Rounds.JVM_OPTIONS, PostgresBytes.class, name, url)),
        "log, whole life",
        "table, waiting",
        "indexes, waiting",
        "log, push to outcome",
        "table, succeeded",
        "indexes, succeeded");
  }

  @Override
  public double round() {
    double logBefore = perJob(LOG);
    Sizes.inLists(JOBS, siding::pushAll);
    addSizes();
    siding.work();
    Runs.awaitCommitted(siding, JOBS);
    siding.stopWorkers();
    others.add(perJob(LOG) - logBefore);
    addSizes();
    // History is deleted long after it was written, so each page is logged whole again.
    siding.database.run("CHECKPOINT");
    long deleted = siding.pusher.admin().deleteAll(JobFilter.in(JobState.SUCCEEDED), total -> {});
    checkState(deleted == JOBS, "%s jobs were deleted, of %s.", deleted, JOBS);
    siding.database.run("VACUUM");
    return perJob(LOG) - logBefore;
  }

  private void addSizes() {
    others.add(perJob(SIZE.formatted("pg_table_size")));
    others.add(perJob(SIZE.formatted("pg_indexes_size")));
  }

  private double perJob(String query) {
    return siding.database.number(query) / JOBS;
  }

  @Override
  public List<Double> otherFigures() {
    return others;
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    siding.close();
  }
}
