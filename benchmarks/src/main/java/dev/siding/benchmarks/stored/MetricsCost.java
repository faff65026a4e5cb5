package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import dev.siding.Job;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.micrometer.QueueMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Collections;
import java.util.Properties;

/** Drains by a worker with metrics, beside one without. Each has a named queue in one store. */
public final class MetricsCost extends Paired {
  private static final long TURN_NANOS = Sizes.scaledNanos(1_000) / TURNS;

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final String url;
  private final Contender observer;
  private final Side metered;
  private final Side plain;
  private int meteredTurns;

  private final class Side {
    final Job job;
    final Queue worker;

    /** The size of the next turn, which the last one's speed decides. */
    int jobs = Drain.FEWEST;

    Side(int number) {
      job = new AdverseConditions.InQueue(Sizes.PAYLOAD, number);
      Properties settings = SidingOnStore.settings(url, Sizes.WORKERS);
      settings.setProperty("siding.queues", job.options().queue());
      worker = Queues.load(settings);
    }

    double drain(Runnable meanwhile) {
      worker.admin().pause(job.options().queue());
      Sizes.inLists(jobs, length -> worker.pushAll(Collections.nCopies(length, job)));
      long start = System.nanoTime();
      worker.admin().resume(job.options().queue());
      meanwhile.run();
      double nanos = (double) (Runs.awaitCommitted(observer, jobs) - start) / jobs;
      jobs = (int) Math.max(Drain.FEWEST, TURN_NANOS / nanos);
      return nanos;
    }
  }

  public MetricsCost(String name, String url) {
    this.url = url;
    observer = Contender.open(name, url);
    metered = new Side(1);
    plain = new Side(2);
    new QueueMetrics(metered.worker).bindTo(registry);
  }

  @Override
  double turn(boolean with) {
    return with ? metered.drain(this::scrapeEachSecond) : plain.drain(() -> {});
  }

  /** By the metered side's own time, so that the other never pays for a scrape. */
  private void scrapeEachSecond() {
    if (++meteredTurns % TURNS == 0) {
      checkState(registry.scrape().contains("siding_"), "The scrape has none of Siding's meters.");
    }
  }

  @Override
  public void close() {
    registry.close();
    metered.worker.close();
    plain.worker.close();
    observer.close();
  }
}
