package dev.siding.benchmarks.memory;

import dev.siding.benchmarks.Trial;
import java.util.Random;

/** Nanoseconds a delayed job, from push to finished, while many others wait for later times. */
public final class LaterBacklog implements Trial {
  private static final int BURSTS = 5;
  private static final int HOUR_MILLIS = 3_600_000;

  private final RunCounter counter = new RunCounter();
  private final Scheduler scheduler;

  public LaterBacklog(String contender, String jobs) {
    scheduler = Scheduler.start(contender, counter);
    new Random(1)
        .longs(Integer.parseInt(jobs), HOUR_MILLIS, 2 * HOUR_MILLIS)
        .forEach(scheduler::pushAfter);
  }

  @Override
  public double round() {
    long start = System.nanoTime();
    for (int i = 0; i < BURSTS; i++) {
      scheduler.pushDelayed(Scheduling.BURST);
      counter.awaitAndReset(Scheduling.BURST);
    }
    return (double) (System.nanoTime() - start) / (BURSTS * Scheduling.BURST);
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
