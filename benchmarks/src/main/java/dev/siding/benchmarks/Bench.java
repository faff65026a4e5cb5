package dev.siding.benchmarks;

import dev.siding.benchmarks.application.Backend;
import dev.siding.benchmarks.memory.MemorySuite;
import dev.siding.benchmarks.network.NetworkRows;
import dev.siding.benchmarks.operations.Operations;
import dev.siding.benchmarks.soak.Soak;
import dev.siding.benchmarks.stored.RedisSuite;
import dev.siding.benchmarks.stored.SqlSuites;
import java.util.ArrayList;
import java.util.List;

/** Runs the suites and rows that the arguments name. Naming none means all but the soak. */
public final class Bench {
  private static final List<Suite> SUITES =
      List.of(
          MemorySuite.SUITE,
          SqlSuites.POSTGRES.with(NetworkRows.postgres()),
          SqlSuites.SQLITE,
          RedisSuite.SUITE.with(NetworkRows.redis()));

  private static final String OPERATIONS = "operations";
  private static final String SOAK = "soak";

  /** How many JVMs each contender gets for each row. */
  private static final int PASSES = Integer.parseInt(System.getenv().getOrDefault("PASSES", "1"));

  private Bench() {}

  public static void main(String[] args) throws Exception {
    List<String> words = List.of(args);
    if (words.contains(SOAK)) {
      System.exit(Soak.passes(backends(words, SOAK, Soak.BACKENDS)) ? 0 : 1);
    }
    if (!words.contains(OPERATIONS)) {
      printSuites(words);
    }
    if (words.isEmpty() || words.contains(OPERATIONS)) {
      Operations.print(backends(words, OPERATIONS, List.of(Backend.values())));
    }
  }

  /** Those of a command's backends that the other words name, or all if there are none. */
  private static List<Backend> backends(List<String> words, String command, List<Backend> all) {
    List<Backend> named = all.stream().filter(each -> words.contains(each.toString())).toList();
    if (words.size() > named.size() + 1) {
      System.err.println(command + " takes only the names of backends: " + all);
      System.exit(2);
    }
    return named.isEmpty() ? all : named;
  }

  private static void printSuites(List<String> words) throws Exception {
    List<Suite> named = SUITES.stream().filter(suite -> words.contains(suite.name())).toList();
    List<Suite> suites = named.isEmpty() ? SUITES : named;
    List<String> rows = new ArrayList<>(words);
    rows.removeAll(named.stream().map(Suite::name).toList());
    for (String row : rows) {
      if (suites.stream().noneMatch(suite -> suite.rowNames().contains(row))) {
        System.err.println(row + " is not a suite or a row. The suites and their rows are:");
        SUITES.forEach(suite -> System.err.println("  " + suite.name() + " " + suite.rowNames()));
        System.err.println("There are also " + OPERATIONS + " and " + SOAK + ".");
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
