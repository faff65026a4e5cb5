package dev.siding.benchmarks.stored;

import com.google.common.math.Quantiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.benchmarks.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Speed with something over speed without it, for a cost that is smaller than the swing between
 * rounds. The two sides take short turns, and the figure is the median of the pairs' ratios.
 */
abstract class Paired implements Trial {
  /** Each side's turns in one pair. */
  static final int TURNS = 5;

  private static final long WARM_UP_NANOS = Sizes.scaledNanos(4_000);
  private static final long MEASURED_NANOS = Sizes.scaledNanos(17_000);

  private boolean withFirst;

  /** Takes one side's turn, and returns its nanoseconds for each job. */
  abstract double turn(boolean with);

  @Override
  public final double round() {
    pairsFor(WARM_UP_NANOS);
    List<Double> ratios = pairsFor(MEASURED_NANOS);
    System.out.printf(
        Locale.ROOT,
        "  %d pairs; the middle half from %.2f to %.2f%n",
        ratios.size(),
        Quantiles.quartiles().index(1).compute(ratios),
        Quantiles.quartiles().index(3).compute(ratios));
    return Quantiles.median().compute(ratios);
  }

  @CanIgnoreReturnValue
  private List<Double> pairsFor(long nanos) {
    List<Double> ratios = new ArrayList<>();
    long end = System.nanoTime() + nanos;
    do {
      double with = 0;
      double without = 0;
      for (int i = 0; i < TURNS; i++) {
        withFirst = !withFirst;
        double first = turn(withFirst);
        double second = turn(!withFirst);
        with += withFirst ? first : second;
        without += withFirst ? second : first;
      }
      ratios.add(without / with);
    } while (System.nanoTime() - end < 0);
    return ratios;
  }

  @Override
  public final boolean once() {
    return true;
  }
}
