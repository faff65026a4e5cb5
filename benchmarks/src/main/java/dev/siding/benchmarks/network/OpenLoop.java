package dev.siding.benchmarks.network;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import com.google.common.math.Quantiles;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.benchmarks.Trial;
import dev.siding.benchmarks.stored.Contender;
import dev.siding.benchmarks.stored.Runs;
import dev.siding.benchmarks.stored.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Milliseconds to a job's start, p50 and p99, with pushes at a fixed rate. The clock starts when
 * the push was due, so a slow push counts against those that it holds up.
 */
public final class OpenLoop implements Trial {
  private static final int PUSHERS = 16;
  private static final int JOB_MILLIS = 10;

  /** 500 jobs a second, a quarter of what the workers could run. */
  private static final long INTERVAL_NANOS = 2_000_000;

  private static final int WARM_UP_JOBS = Sizes.scaled(2_000);
  private static final int JOBS = WARM_UP_JOBS + Sizes.scaled(2_500);
  static final String FOR_SIDEKIQ =
      Joiner.on(' ').join("open_loop", PUSHERS, JOB_MILLIS, INTERVAL_NANOS, WARM_UP_JOBS, JOBS);

  /** A payload begins with its job's index. */
  private static final int DIGITS = 8;

  private final Contender contender;
  private final double[] millis = new double[JOBS];

  public OpenLoop(String name, String url) {
    contender = Contender.open(name, url);
  }

  @Override
  public double round() throws Exception {
    CountDownLatch started = new CountDownLatch(JOBS);
    contender.work();
    long start = System.nanoTime();
    Runs.divert(
        payload -> {
          int index = Integer.parseInt(payload, 0, DIGITS, 10);
          millis[index] = (System.nanoTime() - start - index * INTERVAL_NANOS) / 1e6;
          started.countDown();
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(JOB_MILLIS));
        });
    ExecutorService pushers = Executors.newFixedThreadPool(PUSHERS);
    List<Future<?>> pushes = new ArrayList<>();
    for (int index = 0; index < JOBS; index++) {
      String payload =
          Strings.padStart(Integer.toString(index), DIGITS, '0') + Sizes.PAYLOAD.substring(DIGITS);
      long due = start + index * INTERVAL_NANOS;
      // Thread.sleep would round to whole milliseconds.
      while (due - System.nanoTime() > 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      pushes.add(pushers.submit(() -> contender.push(payload)));
    }
    pushers.shutdown();
    for (Future<?> push : pushes) {
      push.get();
    }
    checkState(started.await(1, TimeUnit.MINUTES), "Some jobs have not started.");
    return percentile(50);
  }

  @Override
  public List<Double> otherFigures() {
    return List.of(percentile(99));
  }

  private double percentile(int index) {
    return Quantiles.percentiles()
        .index(index)
        .compute(Arrays.copyOfRange(millis, WARM_UP_JOBS, JOBS));
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    contender.close();
  }
}
