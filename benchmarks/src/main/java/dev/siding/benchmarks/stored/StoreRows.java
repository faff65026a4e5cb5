package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Measure;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Suite.Unit;
import dev.siding.benchmarks.Trial;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The kinds of row that a suite for a store is made of. */
final class StoreRows {
  private final StoreFactory stores;
  private final List<String> contenders;

  /** The latest plain figures, by trial and contender, for all the rows that compare with them. */
  private final Map<List<Object>, Double> latest = new HashMap<>();

  StoreRows(StoreFactory stores, String... contenders) {
    this.stores = stores;
    this.contenders = List.of(contenders);
  }

  /** A trial whose constructor takes the contender, the store's URL and these arguments. */
  Measure trial(Class<? extends Trial> type, Object... arguments) {
    return trial(Rounds.JVM_OPTIONS, type, arguments);
  }

  Measure trial(List<String> options, Class<? extends Trial> type, Object... arguments) {
    return contender ->
        stores.withEmptyStore(
            url -> {
              String[] all =
                  Stream.concat(Stream.of(url), Stream.of(arguments).map(String::valueOf))
                      .toArray(String[]::new);
              return contender.equals(Sidekiq.NAME)
                  ? Sidekiq.version(type, all).of(contender)
                  : Rounds.forked(options, type, all).of(contender);
            });
  }

  /** The rows that every store has. */
  List<Row> throughput() {
    return List.of(
        push("push1", "single pushes, 1 thread", 1, 1),
        push("push16", "single pushes, 16 threads", 16, 1),
        push("pushAll", "lists of 5,000", 1, Sizes.LIST),
        drain());
  }

  private Row push(String name, String description, int threads, int list) {
    return new Row(
        name,
        description,
        Unit.JOBS_PER_SECOND,
        contenders,
        plain(Pushing.class, threads, list).anew());
  }

  private Row drain() {
    return new Row(
        "drain", "to the last commit", Unit.JOBS_PER_SECOND, contenders, plain(Drain.class).anew());
  }

  /** The two ways to a figure: taking it, and reusing it if this run has taken it. */
  private record Plain(Measure anew, Measure reused) {}

  private Plain plain(Class<? extends Trial> type, Object... arguments) {
    Function<String, List<Object>> key = contender -> List.of(type, List.of(arguments), contender);
    Measure anew =
        contender -> {
          double figure = trial(type, arguments).of(contender);
          latest.put(key.apply(contender), figure);
          return figure;
        };
    return new Plain(
        anew,
        contender -> {
          Double figure = latest.get(key.apply(contender));
          return figure != null ? figure : anew.of(contender);
        });
  }

  /** The drain of the one in {@link AdverseConditions} that has this name. */
  Row adverse(String name, String description) {
    return besidePlainDrain(name, description, siding -> trial(Drain.class).of(name));
  }

  /** As {@link #adverse}, beside a peer's plain drain. */
  Row adverseBeside(String peer, String name, String description) {
    return beside(
        name,
        description,
        siding -> trial(Drain.class).of(name),
        peer,
        plain(Drain.class).reused());
  }

  /**
   * One thread's pushes to one of the {@link AdverseConditions}, beside plain ones in lists as
   * long.
   */
  Row adversePush(String condition, String name, String description, int list) {
    return beside(
        name,
        description,
        siding -> trial(Pushing.class, 1, list).of(condition),
        "plain push",
        label -> plain(Pushing.class, 1, list).reused().of(Contender.SIDING));
  }

  Row besidePlainDrain(String name, String description, Measure measure) {
    return beside(
        name,
        description,
        measure,
        "plain drain",
        label -> plain(Drain.class).reused().of(Contender.SIDING));
  }

  private static Row beside(
      String name, String description, Measure ours, String other, Measure theirs) {
    return new Row(
        name,
        description,
        Unit.JOBS_PER_SECOND,
        List.of(Contender.SIDING, other),
        contender -> (contender.equals(other) ? theirs : ours).of(contender));
  }

  /** The rows about the dashboard. */
  List<Row> dashboard() {
    return List.of(
        new Row(
            "admin",
            "slowest page, 5,000,000",
            Unit.MILLISECONDS,
            List.of(Contender.SIDING),
            trial(AdminPages.class)),
        besidePlainDrain("watched", "with the dashboard open", trial(Watched.class)));
  }

  /** The rows about the Spring starter and metrics. */
  List<Row> extras() {
    return List.of(
        paired("starter", "push, Spring over plain", trial(StarterCost.class, false)),
        paired("metrics", "drain, metered over plain", trial(MetricsCost.class)));
  }

  Row starterInTransaction() {
    return paired("starterTx", "starter, in a transaction", trial(StarterCost.class, true));
  }

  private static Row paired(String name, String description, Measure measure) {
    return new Row(name, description, Unit.SPEED_RATIO, List.of(Contender.SIDING), measure);
  }

  Row mixed(int processes) {
    return new Row(
        "mixed" + processes,
        "mixed lengths, " + processes + " x " + Sizes.WORKERS,
        Unit.MILLISECONDS,
        List.of(Contender.SIDING, Suite.IDEAL),
        contender ->
            contender.equals(Contender.SIDING)
                ? trial(MixedLengths.class, processes).of(contender)
                : MixedLengths.ideal(processes));
  }
}
