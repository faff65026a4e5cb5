package dev.siding.benchmarks.stored;

import com.google.common.math.Quantiles;
import dev.siding.benchmarks.Trial;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** The median microseconds from a push in this process to the job's start in an idle one. */
public final class Wake implements Trial {
  private final Random random = new Random(1);
  private final Contender contender;
  private final WorkerProcess worker;

  public Wake(String name, String url) throws IOException {
    contender = Contender.open(name, url);
    worker = new WorkerProcess(name, url);
    // The samples alone are too few for the JIT to compile this path.
    for (int burst = 0; burst < Sizes.scaled(20); burst++) {
      for (int i = 0; i < 100; i++) {
        contender.push();
      }
      for (int i = 0; i < 100; i++) {
        worker.nextStart();
      }
    }
  }

  @Override
  public double round() throws IOException {
    List<Long> delays = new ArrayList<>();
    long deadline = System.nanoTime() + Sizes.ROUND_NANOS;
    while (System.nanoTime() - deadline < 0) {
      // Uneven, so that pushes fall anywhere between two polls.
      LockSupport.parkNanos(random.nextLong(3_000_000, 13_000_000));
      Instant pushed = Instant.now();
      contender.push();
      delays.add(ChronoUnit.MICROS.between(pushed, worker.nextStart()));
    }
    return Quantiles.median().compute(delays);
  }

  @Override
  public void close() {
    worker.close();
    contender.close();
  }
}
