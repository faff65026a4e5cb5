package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import java.util.ArrayList;
import java.util.List;

/** The Redis store, beside Redisson's executor service and Sidekiq. */
public final class RedisSuite {
  public static final Suite SUITE = suite();

  private RedisSuite() {}

  private static Suite suite() {
    StoreRows make =
        new StoreRows(new OnRedis(), Contender.SIDING, Contender.REDISSON, Sidekiq.NAME);
    List<String> alone = List.of(Contender.SIDING);
    List<Row> rows = new ArrayList<>(make.throughput());
    rows.add(
        new Row("bytes", "for each waiting job", Unit.BYTES, alone, make.trial(RedisMemory.class)));
    rows.add(
        new Row(
            "script",
            "longest, 1,000,000 jobs",
            Unit.MILLISECONDS,
            alone,
            make.trial(LongestScript.class)));
    rows.addAll(make.dashboard());
    rows.addAll(make.extras());
    return new Suite("redis", rows);
  }
}
