package dev.siding.benchmarks.network;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.stored.Contender;
import dev.siding.benchmarks.stored.Runs;
import dev.siding.benchmarks.stored.Sizes;
import dev.siding.fixtures.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;

/** Round trips from a push to its start, and for a plain, a unique and a limited push. */
public final class RoundTrips implements Trial {
  record NoOp(String payload) implements Job {
    @Override
    public void run() {}
  }

  private static final int CALLS = 30;

  /** Long enough for what follows a push or an outcome to be sent. */
  private static final Duration SETTLE = Duration.ofMillis(40);

  private final Relay relay;
  private final String url;

  public RoundTrips(String name, String url) throws IOException {
    relay = Relay.to(url, NetworkRows.NEAR);
    this.url = relay.route(url);
  }

  /** The median, since an idle worker's polls fall into some of the samples. */
  @Override
  public double round() throws InterruptedException {
    BlockingQueue<Long> atStart = new LinkedBlockingQueue<>();
    Runs.divert(payload -> atStart.add(relay.roundTrips()));
    List<Long> trips = new ArrayList<>();
    try (Contender siding = Contender.open(Contender.SIDING, url)) {
      siding.work();
      while (trips.size() < CALLS) {
        Uninterruptibles.sleepUninterruptibly(SETTLE);
        long before = relay.roundTrips();
        siding.push();
        trips.add(requireNonNull(atStart.poll(1, TimeUnit.MINUTES), "No job started.") - before);
      }
    }
    return Quantiles.median().compute(trips);
  }

  @Override
  public List<Double> otherFigures() {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    settings.setProperty("siding.workers", "0");
    JobOptions plain = JobOptions.defaults();
    try (Queue queue = Queues.load(settings)) {
      return List.of(
          perPush(queue, i -> plain),
          perPush(queue, i -> plain.unique("unique-" + i)),
          perPush(queue, i -> plain.concurrency("limited", Contender.LIMIT)));
    }
  }

  /** The mean, with what is sent in the background, after as many pushes to warm up. */
  private double perPush(Queue queue, IntFunction<JobOptions> options) {
    long before = pushFrom(0, queue, options);
    return (double) (pushFrom(CALLS, queue, options) - before) / CALLS;
  }

  /** Returns the relay's count afterwards. */
  private long pushFrom(int first, Queue queue, IntFunction<JobOptions> options) {
    for (int i = first; i < first + CALLS; i++) {
      queue.push(new NoOp(Sizes.PAYLOAD), options.apply(i));
    }
    Uninterruptibles.sleepUninterruptibly(SETTLE);
    return relay.roundTrips();
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    relay.close();
  }
}
