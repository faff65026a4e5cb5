package dev.siding.benchmarks;

import dev.siding.benchmarks.memory.MemorySuite;
import dev.siding.benchmarks.stored.RedisSuite;
import dev.siding.benchmarks.stored.SqlSuites;
import java.util.ArrayList;
import java.util.List;

/** Runs the suites and rows that the arguments name. Naming none of either means all of them. */
public final class Bench {
  private static final List<Suite> SUITES =
      List.of(MemorySuite.SUITE, SqlSuites.POSTGRES, SqlSuites.SQLITE, RedisSuite.SUITE);

  /** How many JVMs each contender gets for each row. */
  private static final int PASSES = Integer.parseInt(System.getenv().getOrDefault("PASSES", "1"));

  private Bench() {}

  public static void main(String[] args) throws Exception {
    List<String> words = List.of(args);
    List<Suite> named = SUITES.stream().filter(suite -> words.contains(suite.name())).toList();
    List<Suite> suites = named.isEmpty() ? SUITES : named;
    List<String> rows = new ArrayList<>(words);
    rows.removeAll(named.stream().map(Suite::name).toList());
    for (String row : rows) {
      if (suites.stream().noneMatch(suite -> suite.rowNames().contains(row))) {
        System.err.println(row + " is not a suite or a row. The suites and their rows are:");
        SUITES.forEach(suite -> System.err.println("  " + suite.name() + " " + suite.rowNames()));
        System.exit(2);
      }
    }
    System.out.printf(
        "Java %s, %d cores. Median of %d rounds after %d to warm up. Over 1.00x, Siding is"
            + " ahead.%n",
        Runtime.version(),
        Runtime.getRuntime().availableProcessors(),
        Rounds.MEASURED,
        Rounds.WARM_UP);
    for (Suite suite : suites) {
      Table.print(
          suite,
          suite.rows().stream().filter(row -> rows.isEmpty() || rows.contains(row.name())).toList(),
          PASSES);
    }
  }
}
