package dev.siding.benchmarks.network;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.stored.Contender;
import dev.siding.benchmarks.stored.Runs;
import dev.siding.benchmarks.stored.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

/**
 * Jobs a second in the middle of one backlog of sleeping jobs. The rounds follow each other with no
 * pause, and the backlog outlasts them, so neither the start nor the tail is timed.
 */
public final class SteadyDrain implements Trial {
  static final long ROUND_NANOS = Sizes.scaledNanos(2_000);
  static final String FOR_SIDEKIQ = "steady_drain " + ROUND_NANOS + " " + Sizes.LIST;

  private final Contender contender;
  private final int warmUps;
  private final int rounds;
  private final AtomicInteger ended = new AtomicInteger();

  /** When each job ended, in order; zero until it has. */
  private final AtomicLongArray ends;

  public SteadyDrain(
      String name, String url, String millis, String backlog, String warmUps, String rounds) {
    this.warmUps = Integer.parseInt(warmUps);
    this.rounds = Integer.parseInt(rounds);
    ends = new AtomicLongArray(Integer.parseInt(backlog));
    Duration length = Duration.ofMillis(Long.parseLong(millis));
    Runs.divert(
        payload -> {
          Uninterruptibles.sleepUninterruptibly(length);
          ends.set(ended.getAndIncrement(), System.nanoTime());
        });
    contender = Contender.open(name, url);
  }

  @Override
  public double round() {
    Sizes.inLists(ends.length(), contender::pushAll);
    contender.prepare();
    contender.work();
    List<Double> rates = new ArrayList<>();
    int first = boundaryAfter(0);
    while (rates.size() < warmUps + rounds) {
      int last = boundaryAfter(ROUND_NANOS);
      rates.add((last - first) * 1e9 / (ends.get(last) - ends.get(first)));
      first = last;
    }
    return Quantiles.median().compute(rates.subList(warmUps, rates.size()));
  }

  /**
   * Waits this long, and then for a job whose index is a multiple of the workers. Jobs of one
   * length end in waves, and a round that took part of a wave would be off by some percent.
   */
  private int boundaryAfter(long nanos) {
    long start = System.nanoTime();
    while (System.nanoTime() - start < nanos) {
      pause();
    }
    int index = (ended.get() / Sizes.WORKERS + 1) * Sizes.WORKERS;
    checkState(index < ends.length(), "The backlog has run out.");
    while (ends.get(index) == 0) {
      checkState(System.nanoTime() - start < TimeUnit.MINUTES.toNanos(1), "The drain has stalled.");
      pause();
    }
    return index;
  }

  private void pause() {
    contender.skipPoll();
    LockSupport.parkNanos(5_000_000);
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    // A peer may run all that it has fetched before it stops.
    Runs.divert(payload -> {});
    contender.close();
  }
}
