package dev.siding.benchmarks.memory;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.benchmarks.Trial;
import java.util.concurrent.CountDownLatch;

/** Nanoseconds a job, from push to finished, when all are pushed before any may finish. */
public final class ReadyBacklog implements Trial {
  /** Every size gets this many jobs a round, and so the same warm-up and share of collections. */
  private static final int ROUND = 1_000_000;

  private final RunCounter counter = new RunCounter();
  private final Scheduler scheduler;
  private final int backlog;
  private volatile CountDownLatch allPushed = new CountDownLatch(0);

  public ReadyBacklog(String contender, String jobs) {
    backlog = Integer.parseInt(jobs);
    scheduler =
        Scheduler.start(
            contender,
            () -> {
              Uninterruptibles.awaitUninterruptibly(allPushed);
              counter.run();
            });
  }

  @Override
  public double round() {
    long start = System.nanoTime();
    long done = 0;
    for (; done < ROUND; done += backlog) {
      allPushed = new CountDownLatch(1);
      scheduler.pushMixedPriorities(backlog);
      allPushed.countDown();
      counter.awaitAndReset(backlog);
    }
    return (double) (System.nanoTime() - start) / done;
  }

  @Override
  public void close() {
    scheduler.close();
  }
}
