package dev.siding.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import dev.siding.benchmarks.Suite.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Measures rows, and prints each as it is done. */
final class Table {
  private static final String LABEL = "%-9s %-25s %-6s";

  private static final boolean NO_PEERS = "none".equals(System.getenv("PEERS"));

  private Table() {}

  static void print(Suite suite, List<Row> rows, int passes) throws Exception {
    List<String> heading = List.of();
    for (Row row : NO_PEERS ? Lists.transform(rows, Table::withoutPeers) : rows) {
      String siding = row.contenders().get(0);
      List<String> peers = row.contenders().subList(1, row.contenders().size());
      if (!row.contenders().equals(heading)) {
        heading = row.contenders();
        System.out.printf("%n" + LABEL + " %11s", suite.name(), "", "", siding);
        peers.forEach(peer -> System.out.printf(" %20s", peer));
        System.out.println();
      }
      StringBuilder line =
          new StringBuilder(LABEL.formatted(row.name(), row.description(), row.unit().label));
      Stopwatch clock = Stopwatch.createStarted();
      Map<String, Double> figures = measure(row, passes);
      double ours = requireNonNull(figures.get(siding));
      line.append(" %11s".formatted(figure(ours)));
      for (String peer : peers) {
        double theirs = requireNonNull(figures.get(peer));
        double ratio = row.unit().moreIsBetter ? ours / theirs : theirs / ours;
        line.append(String.format(Locale.ROOT, " %12s %6.2fx", figure(theirs), ratio));
      }
      System.out.printf("%s  (%d s)%n", line, clock.elapsed().toSeconds());
    }
  }

  private static Row withoutPeers(Row row) {
    List<String> kept = new ArrayList<>(row.contenders());
    kept.subList(1, kept.size()).retainAll(List.of(Suite.IDEAL));
    return new Row(row.name(), row.description(), row.unit(), kept, row.measure());
  }

  /** The contenders take turns, so that a change in the machine's speed falls on all alike. */
  private static Map<String, Double> measure(Row row, int passes) throws Exception {
    Map<String, List<Double>> taken = new HashMap<>();
    for (int pass = 0; pass < passes; pass++) {
      for (String contender : row.contenders()) {
        taken.computeIfAbsent(contender, any -> new ArrayList<>()).add(row.measure().of(contender));
      }
    }
    return Maps.transformValues(taken, figures -> Quantiles.median().compute(figures));
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, value < 2 ? "%.2f" : value < 1000 ? "%.1f" : "%,.0f", value);
  }
}
