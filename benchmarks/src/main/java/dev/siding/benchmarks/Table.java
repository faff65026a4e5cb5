package dev.siding.benchmarks;

import dev.siding.benchmarks.Suite.Row;
import java.util.List;
import java.util.Locale;

/** Measures rows, and prints each as it is done. */
final class Table {
  private static final String LABEL = "%-9s %-25s %-6s";

  private Table() {}

  static void print(Suite suite, List<Row> rows) throws Exception {
    List<String> heading = List.of();
    for (Row row : rows) {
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
      double ours = row.measure().of(siding);
      line.append(" %11s".formatted(figure(ours)));
      for (String peer : peers) {
        double theirs = row.measure().of(peer);
        double ratio = row.unit().moreIsBetter ? ours / theirs : theirs / ours;
        line.append(String.format(Locale.ROOT, " %12s %6.2fx", figure(theirs), ratio));
      }
      System.out.println(line);
    }
  }

  private static String figure(double value) {
    return String.format(Locale.ROOT, value < 1000 ? "%.1f" : "%,.0f", value);
  }
}
