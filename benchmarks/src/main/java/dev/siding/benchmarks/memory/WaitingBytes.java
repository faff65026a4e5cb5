package dev.siding.benchmarks.memory;

import dev.siding.benchmarks.Trial;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Semaphore;
import javax.management.JMException;
import javax.management.ObjectName;

/** The heap that a contender holds for each waiting job, apart from the job itself. */
public record WaitingBytes(String contender) implements Trial {
  /** As many as Siding holds by default. */
  private static final int JOBS = 100_000;

  @Override
  public double round() throws JMException {
    // A new one each round, since ForkJoinPool keeps the arrays that it has grown.
    try (Contender pool = Contender.start(contender)) {
      RunCounter counter = new RunCounter();
      Semaphore blocker = new Semaphore(0);
      long grown;
      try {
        occupyWorkers(pool, blocker);
        long before = liveBytes();
        for (int i = 0; i < JOBS; i++) {
          pool.push(counter);
        }
        grown = liveBytes() - before;
      } finally {
        blocker.release(Contender.WORKERS);
      }
      counter.await(JOBS);
      return (double) grown / JOBS;
    }
  }

  private static void occupyWorkers(Contender pool, Semaphore blocker) {
    RunCounter occupied = new RunCounter();
    for (int i = 1; i <= Contender.WORKERS; i++) {
      pool.push(
          () -> {
            occupied.run();
            blocker.acquireUninterruptibly();
          });
      occupied.await(i);
    }
  }

  /** The total that ends the JVM's histogram of live objects. */
  public static long liveBytes() throws JMException {
    String histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()})
            .toString()
            .strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }
}
