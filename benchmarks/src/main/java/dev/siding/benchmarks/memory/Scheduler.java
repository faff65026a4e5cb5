package dev.siding.benchmarks.memory;

import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Something that runs one piece of work many times on ten threads, by priority or after a delay.
 */
interface Scheduler extends AutoCloseable {
  String JDK = "ScheduledThreadPool";
  String QUARTZ = "Quartz";

  static Scheduler start(String name, Work work) {
    return switch (name) {
      case Contender.SIDING -> {
        Properties settings = new Properties();
        settings.setProperty("siding.backend", "threaded");
        settings.setProperty("siding.workers", Integer.toString(Contender.WORKERS));
        settings.setProperty("siding.capacity", "2000000");
        settings.setProperty("siding.shutdown-hook", "false");
        yield new Siding(Queues.load(settings), work);
      }
      case JDK -> new Jdk(new ScheduledThreadPoolExecutor(Contender.WORKERS), work);
      case QUARTZ -> new Quartz(work);
      default -> throw new IllegalArgumentException(name + " is not a contender.");
    };
  }

  void pushWithPriority(int priority);

  void pushAfter(long millis);

  /** Pushes jobs of ten priorities, in an order that is not the one they run in. */
  default void pushMixedPriorities(int jobs) {
    for (int i = 0; i < jobs; i++) {
      pushWithPriority(1 + i * 7 % 10);
    }
  }

  /** The delay is short, so that waiting it out does not hide what the jobs cost. */
  default void pushDelayed(int jobs) {
    for (int i = 0; i < jobs; i++) {
      pushAfter(1);
    }
  }

  /** Lets the JVM exit, whatever still waits. */
  @Override
  void close();

  record Siding(Queue queue, Work work) implements Scheduler {
    @Override
    public void pushWithPriority(int priority) {
      queue.push(work, JobOptions.defaults().priority(priority));
    }

    @Override
    public void pushAfter(long millis) {
      queue.push(work, JobOptions.defaults().delay(Duration.ofMillis(millis)));
    }

    /** The workers are daemons, and closing would report every job that is due later. */
    @Override
    public void close() {}
  }

  record Jdk(ScheduledExecutorService executor, Work work) implements Scheduler {
    /** It has no priorities, so it is spared the sorting. */
    @Override
    public void pushWithPriority(int priority) {
      executor.execute(work);
    }

    @Override
    public void pushAfter(long millis) {
      var unused = executor.schedule(work, millis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
      executor.shutdownNow();
    }
  }
}
