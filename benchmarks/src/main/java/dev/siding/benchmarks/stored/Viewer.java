package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.Resources;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.dashboard.Dashboard;
import dev.siding.dashboard.DashboardServer;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A dashboard on a queue that has no workers, and someone who loads its pages. */
final class Viewer implements AutoCloseable {
  final Queue queue;
  private DashboardServer server;

  Viewer(String url) {
    queue = Queues.load(SidingOnStore.settings(url, 0));
    server = serve();
  }

  private DashboardServer serve() {
    return DashboardServer.start(Dashboard.of(queue.admin()), 0);
  }

  /** Starts a new dashboard, since one remembers its overview for a while. */
  void forget() {
    server.close();
    server = serve();
  }

  /** Loads a page, and returns the milliseconds that took. An error status throws. */
  @CanIgnoreReturnValue
  double load(String page) {
    long start = System.nanoTime();
    try {
      checkState(
          Resources.toByteArray(server.uri().resolve(page).toURL()).length > 0,
          "%s is empty.",
          page);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return (System.nanoTime() - start) / 1e6;
  }

  @Override
  public void close() {
    server.close();
    queue.close();
  }
}
