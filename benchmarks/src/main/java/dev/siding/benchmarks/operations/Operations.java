package dev.siding.benchmarks.operations;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.application.Backend;
import dev.siding.benchmarks.application.PlainApplication;
import dev.siding.benchmarks.application.StarterApplication;
import dev.siding.benchmarks.stored.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Prints one backend's table of operations. Four applications take turns at each, so that they
 * share the compiler's state and the machine's mood. The figure is the number of marked rows.
 */
public final class Operations implements Trial {
  private static final long WARM_UP_NANOS = Sizes.scaledNanos(4_000);
  private static final long MEASURED_NANOS = Sizes.scaledNanos(10_000);
  private static final long TURN_NANOS = Sizes.scaledNanos(10);
  private static final int MOST_CALLS = 300;

  /** Ten times the size may cost this much more for each call or job, for caches and indexes. */
  private static final double FAIR_GROWTH = 2;

  private final Backend backend;
  private final Fixture usual;
  private final Fixture large;
  private final Fixture usualInSpring;
  private final Fixture largeInSpring;
  private final List<Fixture> fixtures;
  private final ListMultimap<List<Object>, Double> micros = ArrayListMultimap.create();

  public Operations(String name) throws IOException {
    backend = Backend.named(name);
    usual = new Fixture(backend, PlainApplication::new, 1);
    large = new Fixture(backend, PlainApplication::new, 10);
    usualInSpring = new Fixture(backend, StarterApplication::new, 1);
    largeInSpring = new Fixture(backend, StarterApplication::new, 10);
    fixtures = List.of(usual, usualInSpring, large, largeInSpring);
  }

  /** Prints the backends' tables, each from a JVM of its own. */
  public static void print(List<Backend> backends) throws Exception {
    System.out.printf(
        "%nMicroseconds for each call or job. 1x is %,d jobs in the store and lists of %,d. A !"
            + " marks growth over %.0fx.%n",
        Fixture.USUAL_JOBS, Fixture.USUAL_LIST, FAIR_GROWTH);
    for (Backend backend : backends) {
      Stopwatch clock = Stopwatch.createStarted();
      double marked = Rounds.forked(Operations.class).of(backend.toString());
      System.out.printf("%.0f marked, in %d s%n", marked, clock.elapsed().toSeconds());
    }
  }

  @Override
  public double round() throws Exception {
    List<Operation> operations =
        new ArrayList<>(
            OperationList.ALL.stream().filter(each -> each.backends().contains(backend)).toList());
    takeTurns(operations, 2, WARM_UP_NANOS);
    micros.clear();
    takeTurns(operations, 4, MEASURED_NANOS);
    // The first close in a JVM also loads classes.
    new Fixture(backend, PlainApplication::new, 1).application.close();
    for (Fixture fixture : fixtures) {
      micros.put(
          List.of(OperationList.CLOSE, fixture), OperationList.CLOSE.timing().nanos(fixture) / 1e3);
    }
    operations.add(OperationList.CLOSE);
    System.out.printf("%n%-26s %11s %11s %8s %9s%n", backend, "1x", "10x", "growth", "Spring");
    int marked = 0;
    for (Operation operation : operations) {
      marked += printRow(operation) ? 1 : 0;
    }
    return marked;
  }

  private void takeTurns(List<Operation> operations, int fewest, long nanos) throws Exception {
    long end = System.nanoTime() + nanos;
    for (int pass = 0; pass < fewest || System.nanoTime() - end < 0; pass++) {
      for (Operation operation : operations) {
        // Whoever goes first finds the caches cold.
        for (Fixture fixture : pass % 2 == 0 ? fixtures : Lists.reverse(fixtures)) {
          micros.put(List.of(operation, fixture), turn(operation, fixture) / 1e3);
          fixture.tidy();
        }
      }
    }
  }

  /** The median of a few calls. */
  private static double turn(Operation operation, Fixture fixture) throws Exception {
    List<Double> nanos = new ArrayList<>();
    long end = System.nanoTime() + TURN_NANOS;
    do {
      nanos.add(operation.timing().nanos(fixture));
    } while (nanos.size() < MOST_CALLS && System.nanoTime() - end < 0);
    return Quantiles.median().compute(nanos);
  }

  /** Returns whether the row is marked. */
  private boolean printRow(Operation operation) {
    double once = median(operation, usual);
    double tenfold = median(operation, large);
    double spring =
        Math.sqrt(
            median(operation, usualInSpring) / once * median(operation, largeInSpring) / tenfold);
    // Under a microsecond, the clock's own cost decides the ratio.
    boolean marked = tenfold > Math.max(1, once * FAIR_GROWTH);
    System.out.printf(
        Locale.ROOT,
        "%-26s %,11.2f %,11.2f %7.1fx%s %7.2fx%n",
        operation.name(),
        once,
        tenfold,
        tenfold / once,
        marked ? "!" : " ",
        spring);
    return marked;
  }

  private double median(Operation operation, Fixture fixture) {
    return Quantiles.median().compute(micros.get(List.of(operation, fixture)));
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    fixtures.forEach(fixture -> fixture.application.close());
  }
}
