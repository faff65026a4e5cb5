package dev.siding.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.siding.Queue;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests that read a queue's meters as Prometheus does. */
abstract class Scraped {
  final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  final Semaphore started = new Semaphore(0);
  private final List<AutoCloseable> opened = new ArrayList<>();

  @TempDir Path directory;

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  Queue open(String backend, int workers) {
    List<String> settings =
        new ArrayList<>(
            List.of("backend", backend, "workers", "" + workers, "shutdown-timeout", "0s"));
    if (backend.equals("sqlite")) {
      settings.addAll(List.of("url", Jobs.url(directory)));
    }
    return measured(
        Jobs.queue(settings.toArray(String[]::new))
            .service(Semaphore.class, started)
            .errorHandler(failure -> {})
            .build());
  }

  <Q extends Queue> Q measured(Q queue) {
    QueueMetrics metrics = new QueueMetrics(queue, Tags.empty(), Duration.ofMillis(20));
    opened.addAll(List.of(metrics, queue));
    metrics.bindTo(registry);
    return queue;
  }

  static String type(Class<?> job) {
    return "type=\"" + job.getName() + "\"";
  }

  /** The values of a metric's series that have all of these in their labels. */
  List<Double> series(String metric, String... labels) {
    return registry
        .scrape()
        .lines()
        .filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "))
        .filter(line -> Arrays.stream(labels).allMatch(line::contains))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))
        .toList();
  }

  double sum(String metric, String... labels) {
    return series(metric, labels).stream().reduce(Double::sum).orElse(-1.0);
  }

  void awaitSum(double expected, String metric, String... labels) {
    soon(() -> assertThat(sum(metric, labels)).as(metric + List.of(labels)).isEqualTo(expected));
  }

  static void soon(ThrowingRunnable assertion) {
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(assertion);
  }
}
