package dev.siding.benchmarks.memory;

import com.google.common.math.Quantiles;
import dev.siding.benchmarks.Trial;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Microseconds from a push to the start of its job, when all workers are asleep. */
public final class IdleDelay implements Trial {
  private static final int SAMPLES = 200;

  /** The samples alone are too few for the JIT to compile this path. */
  private static final int UNPAUSED = 5_000;

  private final Contender pool;

  public IdleDelay(String contender) {
    pool = Contender.start(contender);
  }

  @Override
  public double round() throws Exception {
    for (int i = 0; i < UNPAUSED; i++) {
      delay();
    }
    double[] delays = new double[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
      Thread.sleep(1);
      delays[i] = delay();
    }
    return Quantiles.median().computeInPlace(delays);
  }

  private double delay() throws Exception {
    CompletableFuture<Long> started = new CompletableFuture<>();
    Work work = () -> started.complete(System.nanoTime());
    long pushed = System.nanoTime();
    pool.push(work);
    return (started.get(1, TimeUnit.MINUTES) - pushed) / 1e3;
  }

  @Override
  public void close() {
    pool.close();
  }
}
