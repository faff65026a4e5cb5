package dev.siding.micrometer;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.Queues;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** The jobs and queues that these tests share. */
final class Jobs {
  private Jobs() {}

  record Fine() implements Job {
    @Override
    public void run() {}
  }

  record Broken() implements Job {
    @Override
    public void run() {
      throw new IllegalStateException("card 4242 was declined");
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ZERO;
    }
  }

  record Sleepy() implements Job {
    @Override
    public void run() {
      JobContext.current().snooze(Duration.ofDays(1));
    }
  }

  /** Says that it has started, and waits for an interrupt. */
  record Endless() implements Job {
    @Override
    public void run() throws InterruptedException {
      JobContext.current().service(Semaphore.class).release();
      new CountDownLatch(1).await();
    }
  }

  static String url(Path directory) {
    return "jdbc:sqlite:" + directory.resolve("jobs.db");
  }

  /** The settings alternate between a key, less its prefix, and a value. */
  static Queues.Builder queue(String... settings) {
    Properties properties = new Properties();
    properties.setProperty("siding.shutdown-hook", "false");
    for (int i = 0; i < settings.length; i += 2) {
      properties.setProperty("siding." + settings[i], settings[i + 1]);
    }
    return Queues.builder().properties(properties);
  }
}
