package dev.siding.examples;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Pushes jobs to a SQLite file, kills their worker process midway, and starts another. */
public final class CrashDemo {
  private static final int JOBS = 200;
  private static final Duration MAX_WAIT = Duration.ofMinutes(1);

  record SendInvoice(int number) implements Job {
    @Override
    public void run() throws InterruptedException {
      Thread.sleep(50);
    }
  }

  private CrashDemo() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory("siding-demo");
    String url = "jdbc:sqlite:" + directory.resolve("jobs.db");
    Map<String, String> environment =
        Map.of("SIDING_URL", url, "SIDING_WORKERS", "4", "SIDING_LEASE", "2s");
    try (Queue queue = Worker.pusherTo(url)) {
      QueueAdmin admin = queue.admin();
      queue.pushAll(IntStream.rangeClosed(1, JOBS).mapToObj(SendInvoice::new).toList());
      System.out.println("\nPushed " + JOBS + " jobs from a process that has no workers.");

      Process first = new Worker(directory, environment).process;
      awaitSucceeded(admin, JOBS / 3, first);
      System.out.printf(
          "%nKilled it with SIGKILL (exit status %d). %d jobs are left, %d of them in its hands.%n",
          first.destroyForcibly().waitFor(),
          JOBS - admin.count(JobState.SUCCEEDED),
          admin.count(JobState.RUNNING));

      try (Worker second = new Worker(directory, environment)) {
        awaitSucceeded(admin, JOBS, second.process);
      }
      System.out.printf("%n%d of %d jobs succeeded.%n", admin.count(JobState.SUCCEEDED), JOBS);
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static void awaitSucceeded(QueueAdmin admin, int jobs, Process worker)
      throws InterruptedException {
    long start = System.nanoTime();
    while (admin.count(JobState.SUCCEEDED) < jobs) {
      if (worker.waitFor(20, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > MAX_WAIT.toNanos()) {
        throw new IllegalStateException("The worker stopped before " + jobs + " jobs were done.");
      }
    }
  }
}
