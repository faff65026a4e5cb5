package dev.siding.benchmarks.operations;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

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
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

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

  /** Each size in turn: the plain application, and then the Spring one unless there is a delay. */
  private final List<Fixture> fixtures;

  private final Map<Operation, Double> roundTrips = new HashMap<>();
  private final ListMultimap<List<Object>, Double> micros = ArrayListMultimap.create();

  public Operations(String name) throws IOException {
    backend = Backend.named(name);
    usual = new Fixture(backend, PlainApplication::new, 1);
    large = new Fixture(backend, PlainApplication::new, 10);
    fixtures =
        delayed()
            ? List.of(usual, large)
            : List.of(
                usual,
                new Fixture(backend, StarterApplication::new, 1),
                large,
                new Fixture(backend, StarterApplication::new, 10));
  }

  /** What {@code DELAY}, such as {@code 2ms}, puts before a backend that has a server. */
  static @Nullable Duration delayOf(Backend backend) {
    String delay = System.getenv("DELAY");
    if (delay == null || (backend != Backend.POSTGRES && backend != Backend.REDIS)) {
      return null;
    }
    checkArgument(
        delay.matches("\\d+ms"), "DELAY is %s. Give whole milliseconds, such as 2ms.", delay);
    return Duration.ofMillis(Long.parseLong(delay.replace("ms", "")));
  }

  private boolean delayed() {
    return usual.relay != null;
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
    takeTurns(operations, delayed() ? 1 : 2, WARM_UP_NANOS);
    micros.clear();
    takeTurns(operations, delayed() ? 3 : 4, MEASURED_NANOS);
    for (Operation operation : operations) {
      countRoundTrips(operation, usual, 3);
    }
    // The first close in a JVM also loads classes.
    Fixture spare = new Fixture(backend, PlainApplication::new, 1);
    countRoundTrips(OperationList.CLOSE, spare, 1);
    spare.application.close();
    for (Fixture fixture : fixtures) {
      micros.put(
          List.of(OperationList.CLOSE, fixture), OperationList.CLOSE.timing().nanos(fixture) / 1e3);
    }
    operations.add(OperationList.CLOSE);
    System.out.printf(
        "%n%-26s %11s %11s %8s %9s%n",
        backend, "1x", "10x", "growth", delayed() ? "trips" : "Spring");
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

  /** The fewest in some calls, since the relay also counts what the workers send meanwhile. */
  private void countRoundTrips(Operation operation, Fixture fixture, int calls) throws Exception {
    if (fixture.relay == null) {
      return;
    }
    Operation.counter = fixture.relay;
    for (int call = 0; call < calls; call++) {
      fixture.tidy();
      roundTrips.merge(operation, operation.timing().nanos(fixture), Math::min);
    }
    Operation.counter = null;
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
    double last =
        delayed()
            ? requireNonNull(roundTrips.get(operation))
            : Math.sqrt(
                median(operation, fixtures.get(1))
                    / once
                    * median(operation, fixtures.get(3))
                    / tenfold);
    // Under a microsecond, the clock's own cost decides the ratio.
    boolean marked = tenfold > Math.max(1, once * FAIR_GROWTH);
    System.out.printf(
        Locale.ROOT,
        "%-26s %,11.2f %,11.2f %7.1fx%s %7.2f%s%n",
        operation.name(),
        once,
        tenfold,
        tenfold / once,
        marked ? "!" : " ",
        last,
        delayed() ? "" : "x");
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
