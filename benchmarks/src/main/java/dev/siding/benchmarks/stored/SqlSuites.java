package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The SQL stores, beside db-scheduler and JobRunr. */
public final class SqlSuites {
  public static final Suite POSTGRES = suite("postgres", new StoreFactory.OnPostgres());
  public static final Suite SQLITE = suite("sqlite", new StoreFactory.OnSqlite());

  private SqlSuites() {}

  private static Suite suite(String name, StoreFactory stores) {
    StoreRows make =
        new StoreRows(stores, Contender.SIDING, Contender.DB_SCHEDULER, Contender.JOBRUNR);
    List<Row> rows = new ArrayList<>(make.throughput());
    rows.add(
        new Row(
            "wake",
            "push to start elsewhere",
            Unit.MICROSECONDS,
            List.of(Contender.SIDING, Contender.EAGER_DB_SCHEDULER),
            make.trial(Wake.class)));
    if (stores instanceof StoreFactory.OnPostgres) {
      rows.add(
          new Row(
              "quiet",
              "sent by an idle worker",
              Unit.STATEMENTS_PER_SECOND,
              List.of(Contender.SIDING),
              make.trial(IdleStatements.class)));
      rows.addAll(PostgresBytes.rows(stores));
    }
    rows.add(make.adverse("stale", "analysed while empty"));
    rows.add(make.adverse("snapshot", "a snapshot held open"));
    rows.add(make.adverse("later", "1,000,000 due next week"));
    rows.add(make.adverse("queues", "100 named queues"));
    rows.add(make.adverse("large", "10 kB payloads"));
    rows.add(make.adverseBeside(Contender.DB_SCHEDULER, "keys", "4,000 concurrency keys"));
    rows.add(make.adverse("unique", "unique jobs"));
    rows.add(make.adverse("batch", "members of batches"));
    rows.add(make.adverse("blocked", "1,000,000 on one key"));
    rows.add(make.adversePush("unique", "unique1", "single unique pushes", 1));
    rows.add(make.adversePush("unique", "uniqueAll", "unique lists of 5,000", Sizes.LIST));
    rows.add(make.adversePush("batch", "batchAll", "batches of 5,000", Sizes.LIST));
    rows.add(
        make.besidePlainDrain("steady", "pushing while working", make.trial(Steady.class, 4, 100)));
    rows.add(
        make.besidePlainDrain(
            "backlog",
            "5,000,000 in 256 MB",
            make.trial(
                List.of(
                    "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch", "-XX:+ExitOnOutOfMemoryError"),
                Backlog.class)));
    IntStream.rangeClosed(1, 3).mapToObj(make::mixed).forEach(rows::add);
    rows.addAll(make.dashboard());
    rows.addAll(make.extras());
    rows.add(make.starterInTransaction());
    return new Suite(name, rows);
  }
}
