package dev.siding.examples;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.Job;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Pushes jobs to a SQLite file, kills their worker process midway, and starts another. */
public final class CrashDemo {
  private static final int JOBS = 200;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  record SendInvoice(int number) implements Job {
    @Override
    public void run() throws InterruptedException {
      Thread.sleep(50);
    }
  }

  /** The worker process. */
  public static final class Worker {
    private Worker() {}

    public static void main(String[] args) throws IOException {
      Queue queue = open(Path.of(args[0]), 4);
      // Its input ends when the demo does, however that happens.
      System.in.transferTo(OutputStream.nullOutputStream());
      queue.close();
    }
  }

  private CrashDemo() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path directory = Files.createTempDirectory("siding-demo");
    try (Queue queue = open(directory, 0)) {
      QueueAdmin admin = queue.admin();
      queue.pushAll(IntStream.rangeClosed(1, JOBS).mapToObj(SendInvoice::new).toList());
      System.out.println("\nPushed " + JOBS + " jobs from a process that has no workers.");

      Process first = startWorker(directory);
      awaitSucceeded(admin, JOBS / 3, first);
      System.out.printf(
          "%nKilled it with SIGKILL (exit status %d). %d jobs are left, %d of them in its hands.%n",
          first.destroyForcibly().waitFor(),
          JOBS - admin.count(JobState.SUCCEEDED),
          admin.count(JobState.RUNNING));

      Process second = startWorker(directory);
      awaitSucceeded(admin, JOBS, second);
      second.getOutputStream().close();
      second.waitFor();
      System.out.printf("%n%d of %d jobs succeeded.%n", admin.count(JobState.SUCCEEDED), JOBS);
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static Queue open(Path directory, int workers) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", "jdbc:sqlite:" + directory.resolve("jobs.db"));
    settings.setProperty("siding.workers", Integer.toString(workers));
    settings.setProperty("siding.lease", "2s");
    return Queues.load(settings);
  }

  private static Process startWorker(Path directory) throws IOException {
    Process worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                // A killed process leaves its copy of the driver's library behind.
                "-Dorg.sqlite.tmpdir=" + directory,
                "-cp",
                System.getProperty("java.class.path"),
                Worker.class.getName(),
                directory.toString())
            .inheritIO()
            .redirectInput(ProcessBuilder.Redirect.PIPE)
            .start();
    System.out.println("Started worker process " + worker.pid() + ".");
    return worker;
  }

  private static void awaitSucceeded(QueueAdmin admin, int jobs, Process worker)
      throws InterruptedException {
    long start = System.nanoTime();
    while (admin.count(JobState.SUCCEEDED) < jobs) {
      if (worker.waitFor(20, TimeUnit.MILLISECONDS)
          || System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("The worker stopped before " + jobs + " jobs were done.");
      }
    }
  }
}
