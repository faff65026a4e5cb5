package dev.siding.benchmarks.network;

import com.google.common.collect.ObjectArrays;
import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.SharedRun;
import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.stored.Contender;
import dev.siding.benchmarks.stored.OnRedis;
import dev.siding.benchmarks.stored.Sidekiq;
import dev.siding.benchmarks.stored.Sizes;
import dev.siding.benchmarks.stored.StoreFactory;
import dev.siding.fixtures.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows of a suite whose store is behind a relay. */
public final class NetworkRows {
  static final Duration NEAR = Duration.ofMillis(2);
  private static final Duration FAR = Duration.ofMillis(10);
  private static final List<String> ALONE = List.of(Contender.SIDING);

  private final StoreFactory stores;
  private final List<String> contenders;

  private NetworkRows(StoreFactory stores, String... contenders) {
    this.stores = stores;
    this.contenders = List.of(contenders);
  }

  public static List<Row> postgres() {
    return new NetworkRows(
            new StoreFactory.OnPostgres(),
            Contender.SIDING,
            Contender.DB_SCHEDULER,
            Contender.JOBRUNR)
        .rows();
  }

  public static List<Row> redis() {
    return new NetworkRows(new OnRedis(), Contender.SIDING, Sidekiq.NAME).rows();
  }

  private List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (int millis : List.of(1, 10, 50)) {
      rows.add(
          drain(
              "jobs" + millis + "ms",
              millis + " ms jobs, 2 ms away",
              contenders,
              NEAR,
              millis,
              Sizes.WORKERS * 1_000 / millis));
    }
    rows.add(
        drain(
            "limited",
            "10 ms jobs, 10 at once",
            List.of(Contender.LIMITED),
            NEAR,
            10,
            Contender.LIMIT * 100));
    // At best, one round trip writes an outcome and claims the next job.
    rows.add(
        drain(
            "ordered",
            "empty jobs, one key",
            List.of(Contender.ORDERED),
            NEAR,
            0,
            1_000 / NEAR.toMillis()));
    rows.add(drain("far", "50 ms jobs, 10 ms away", ALONE, FAR, 50, Sizes.WORKERS * 20));
    rows.addAll(
        SharedRun.rows(
            "trips",
            Unit.ROUND_TRIPS,
            ALONE,
            name ->
                stores.withEmptyStore(
                    url -> Rounds.forkedAll(Rounds.JVM_OPTIONS, RoundTrips.class, name, url)),
            "push to start elsewhere",
            "plain push",
            "unique push",
            "limited push"));
    rows.addAll(
        SharedRun.rows(
            "openLoop",
            Unit.MILLISECONDS,
            contenders,
            name -> figures(name, NEAR, OpenLoop.class, OpenLoop.FOR_SIDEKIQ),
            "push to start, p50",
            "push to start, p99"));
    return rows;
  }

  private Row drain(
      String name,
      String description,
      List<String> measured,
      Duration delay,
      int millis,
      long ideal) {
    // Short jobs, and those that wait for each transaction, depend on the compiler and vary more.
    boolean sensitive = millis <= 1 || !measured.contains(Contender.SIDING);
    int warmUps = sensitive ? 3 : 1;
    int rounds = sensitive ? 3 : 2;
    // With a list to spare, every contender still has jobs to fetch in the last round.
    long backlog =
        ideal * (warmUps + rounds) * SteadyDrain.ROUND_NANOS / 1_000_000_000 + Sizes.LIST;
    String[] arguments =
        Stream.of(millis, backlog, warmUps, rounds).map(String::valueOf).toArray(String[]::new);
    return new Row(
        name,
        description,
        Unit.JOBS_PER_SECOND,
        Stream.concat(measured.stream(), Stream.of(Suite.IDEAL)).toList(),
        contender ->
            contender.equals(Suite.IDEAL)
                ? (double) ideal
                : figures(contender, delay, SteadyDrain.class, SteadyDrain.FOR_SIDEKIQ, arguments)
                    .get(0));
  }

  /** The relay is in this JVM, where no contender's garbage collection can pause it. */
  private List<Double> figures(
      String contender,
      Duration delay,
      Class<? extends Trial> type,
      String forSidekiq,
      String... arguments)
      throws Exception {
    return stores.withEmptyStore(
        direct -> {
          try (Relay relay = Relay.to(direct, delay)) {
            String url = relay.route(direct);
            if (!contender.equals(Sidekiq.NAME)) {
              return Rounds.forkedAll(
                  Rounds.JVM_OPTIONS, type, contender, ObjectArrays.concat(url, arguments));
            }
            try (Sidekiq sidekiq =
                new Sidekiq(contender, url, forSidekiq + " " + String.join(" ", arguments))) {
              return sidekiq.figures();
            }
          }
        });
  }
}
