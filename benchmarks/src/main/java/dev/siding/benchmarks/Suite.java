package dev.siding.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/** Rows that belong together. */
public record Suite(String name, List<Row> rows) {
  /** The contender whose figure is worked out, not measured. */
  public static final String IDEAL = "ideal";

  /**
   * One thing to measure. Its name selects it on the command line. The first contender is Siding,
   * which the others are compared with.
   */
  public record Row(
      String name, String description, Unit unit, List<String> contenders, Measure measure) {}

  /** Takes one contender's figure. {@link Rounds} has the ways to. */
  @FunctionalInterface
  public interface Measure {
    double of(String contender) throws Exception;
  }

  /** What a figure counts. */
  public enum Unit {
    JOBS_PER_SECOND("jobs/s", true),
    STATEMENTS_PER_SECOND("stmt/s", false),
    MILLISECONDS("ms", false),
    MICROSECONDS("us", false),
    NANOSECONDS("ns", false),
    ROUND_TRIPS("trips", false),
    BYTES("bytes", false),
    SPEED_RATIO("ratio", true);

    final String label;
    final boolean moreIsBetter;

    Unit(String label, boolean moreIsBetter) {
      this.label = label;
      this.moreIsBetter = moreIsBetter;
    }
  }

  Suite with(List<Row> more) {
    return new Suite(name, Stream.concat(rows.stream(), more.stream()).toList());
  }

  List<String> rowNames() {
    return rows.stream().map(Row::name).distinct().toList();
  }
}
