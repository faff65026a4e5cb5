package dev.siding.benchmarks.soak;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import dev.siding.benchmarks.Rounds;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.application.Backend;
import dev.siding.benchmarks.application.StarterApplication;
import dev.siding.benchmarks.application.Wiring;
import dev.siding.benchmarks.stored.Sizes;
import dev.siding.micrometer.QueueMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A Spring application with metrics under a steady load. The figure is the number of faults. */
public final class Soak implements Trial {
  public static final List<Backend> BACKENDS =
      List.of(Backend.THREADED, Backend.SQLITE, Backend.POSTGRES, Backend.REDIS);

  private static final int SAMPLES = 20;
  private static final long SAMPLE_NANOS = Sizes.scaledNanos(60_000);
  private static final int SCRAPES_PER_SAMPLE = 4;

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final List<Gauge> gauges = new ArrayList<>(Gauge.ofJvm());
  private final Backend backend;
  private final StarterApplication application;

  public Soak(String name) throws IOException {
    backend = Backend.named(name);
    String store = backend.newStore();
    Map<String, String> settings =
        Map.of(
            "siding.keep-succeeded",
            "30s",
            "siding.error-handler",
            Wiring.QUIET,
            "siding.schedule.tick.job",
            Traffic.Tick.class.getName(),
            "siding.schedule.tick.cron",
            "* * * * * *");
    application = new StarterApplication(new Wiring(store, settings));
    new QueueMetrics(application.queue()).bindTo(registry);
    // A type of job gets its six gauges when a reading first finds one waiting, which may be late.
    gauges.add(new Gauge("meters", 12, () -> registry.getMeters().size()));
    gauges.addAll(Gauge.ofStore(backend, store, application));
  }

  /** Soaks the backends all at once, each in a JVM of its own. Returns whether all passed. */
  public static boolean passes(List<Backend> backends) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Callable<Double>> soaks =
          Lists.transform(
              backends,
              backend -> () -> Rounds.forked(List.of("-Xmx256m"), Soak.class).of("" + backend));
      double faults = 0;
      for (Future<Double> soak : threads.invokeAll(soaks)) {
        faults += soak.get();
      }
      return faults == 0;
    } finally {
      threads.shutdown();
    }
  }

  @Override
  public double round() throws Exception {
    Traffic traffic = new Traffic(application);
    long deadline = System.nanoTime();
    for (int sample = 1; sample <= SAMPLES; sample++) {
      for (int scrape = 0; scrape < SCRAPES_PER_SAMPLE; scrape++) {
        deadline += SAMPLE_NANOS / SCRAPES_PER_SAMPLE;
        traffic.runUntil(deadline);
        checkState(registry.scrape().contains("siding_"), "Siding has no meters.");
      }
      StringJoiner line = new StringJoiner("  ");
      line.add(
          String.format(
              Locale.ROOT,
              "%-8s %2d  pushed %,d  waiting %,d",
              backend,
              sample,
              traffic.pushed(),
              traffic.owed()));
      for (Gauge gauge : gauges) {
        line.add(gauge.sample());
      }
      System.out.println(line);
    }
    List<String> faults = new ArrayList<>(traffic.faults());
    gauges.forEach(gauge -> gauge.fault().ifPresent(faults::add));
    System.out.println(
        faults.isEmpty()
            ? backend + " passed: every job ran once, and everything levelled off."
            : backend + " FAILED: " + String.join("; ", faults) + ".");
    return faults.size();
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    application.close();
    registry.close();
  }
}
