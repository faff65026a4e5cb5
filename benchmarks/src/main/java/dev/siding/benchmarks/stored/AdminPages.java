package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.benchmarks.Trial;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Prints the warm time of each dashboard page on a full store, and of retrying its dead jobs. The
 * figure is the slowest page's.
 */
public final class AdminPages implements Trial {
  private static final int JOBS = Sizes.scaled(5_000_000);
  private static final int DEAD = Sizes.scaled(100_000);
  private static final int SUCCEEDED = Sizes.scaled(100_000);
  private static final int QUEUES = 10;
  private static final int LOADS = 3;

  record Mail(int to, boolean bounces) implements Job {
    @Override
    public void run() throws IOException {
      if (bounces) {
        throw new IOException("No mailbox for customer " + to);
      }
    }

    @Override
    public JobOptions options() {
      return OPTIONS.get(to % QUEUES);
    }

    @Override
    public boolean givesUpOn(Throwable error) {
      return true;
    }
  }

  private static final List<JobOptions> OPTIONS =
      IntStream.range(0, QUEUES).mapToObj(i -> JobOptions.defaults().queue("queue" + i)).toList();

  private final Viewer viewer;
  private final QueueAdmin admin;

  public AdminPages(String name, String url) throws InterruptedException {
    Stopwatch loading = Stopwatch.createStarted();
    viewer = new Viewer(url);
    admin = viewer.queue.admin();
    push(DEAD, true);
    push(SUCCEEDED, false);
    Queue worker =
        Queues.builder()
            .properties(SidingOnStore.settings(url, Sizes.WORKERS))
            .errorHandler(failure -> {})
            .build();
    try (worker) {
      while (!admin.list(JobFilter.in(JobState.READY).limit(1)).jobs().isEmpty()) {
        Thread.sleep(100);
      }
    }
    push(JOBS - DEAD - SUCCEEDED, false);
    print("%s loads %,d jobs".formatted(name, JOBS), loading.elapsed().toNanos() / 1e6);
  }

  private void push(int jobs, boolean bounce) {
    IntStream.range(0, (jobs + Sizes.LIST - 1) / Sizes.LIST)
        .parallel()
        .forEach(
            list ->
                viewer.queue.pushAll(
                    IntStream.range(list * Sizes.LIST, Math.min(jobs, (list + 1) * Sizes.LIST))
                        // A list for each queue is quicker to index than one that is spread over
                        // all.
                        .mapToObj(i -> new Mail(i * QUEUES + list % QUEUES, bounce))
                        .toList()));
  }

  @Override
  public double round() {
    List<String> pages =
        List.of(
            "",
            "jobs?state=ready",
            "jobs?state=succeeded",
            "jobs?state=dead",
            "jobs?state=ready&type=Absent",
            "jobs?state=dead&meta=no%3Dmatch",
            "job?id=" + first(JobState.READY),
            "job?id=" + first(JobState.DEAD),
            "dead",
            "workers",
            "schedules",
            "batches",
            "keys");
    pages.forEach(viewer::load);
    double slowest = 0;
    for (String page : pages) {
      double millis =
          Quantiles.median()
              .compute(IntStream.range(0, LOADS).mapToDouble(any -> loadAfresh(page)).toArray());
      print("/" + page, millis);
      slowest = Math.max(slowest, millis);
    }
    Stopwatch retrying = Stopwatch.createStarted();
    long retried = admin.retryAll(JobFilter.in(JobState.DEAD), total -> {});
    checkState(retried == DEAD, "%s jobs were retried, of %s.", retried, DEAD);
    print("retrying %,d dead jobs".formatted(DEAD), retrying.elapsed().toNanos() / 1e6);
    return slowest;
  }

  private double loadAfresh(String page) {
    if (page.isEmpty()) {
      viewer.forget();
      viewer.load("schedules");
    }
    return viewer.load(page);
  }

  private String first(JobState state) {
    return admin.list(JobFilter.in(state).limit(1)).jobs().get(0).id();
  }

  private static void print(String what, double millis) {
    System.out.printf(Locale.ROOT, "  %-40s %,10.1f ms%n", what, millis);
  }

  @Override
  public boolean once() {
    return true;
  }

  @Override
  public void close() {
    viewer.close();
  }
}
