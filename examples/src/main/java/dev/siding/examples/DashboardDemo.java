package dev.siding.examples;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.dashboard.Dashboard;
import dev.siding.dashboard.DashboardServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Serves the dashboard of a busy {@link Shop} on SQLite, until the process is stopped. */
public final class DashboardDemo {
  private DashboardDemo() {}

  /** The one argument is the port. Without it, a free one is taken. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int port = args.length == 0 ? 0 : Integer.parseInt(args[0]);
    CountDownLatch stop = new CountDownLatch(1);
    Thread main = Thread.currentThread();
    Path directory = Files.createTempDirectory("siding-demo");
    try (Queue queue = open(directory);
        DashboardServer server = DashboardServer.start(Dashboard.of(queue.admin()), port)) {
      // The JVM must last until the file is deleted.
      Runtime.getRuntime()
          .addShutdownHook(
              new Thread(
                  () -> {
                    stop.countDown();
                    Uninterruptibles.joinUninterruptibly(main);
                  }));
      System.out.println("\nThe dashboard is at " + server.uri() + "\nStop it with Ctrl-C.\n");
      Shop shop = new Shop(queue);
      int second = 0;
      do {
        shop.simulate(second++);
      } while (!stop.await(1, TimeUnit.SECONDS));
    } finally {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static Queue open(Path directory) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", "jdbc:sqlite:" + directory.resolve("jobs.db"));
    settings.setProperty("siding.workers", "8");
    settings.setProperty("siding.shutdown-timeout", "2s");
    return Queues.builder()
        .properties(settings)
        // Failures are for the dashboard to show. Their traces would bury its address.
        .errorHandler(failure -> {})
        .schedule("stock", Schedule.every(Duration.ofSeconds(15)), new Shop.SyncStock("main"))
        .schedule("nightly-export", Schedule.cron("0 3 * * *"), new Shop.ExportOrders("xlsx"))
        .build();
  }
}
