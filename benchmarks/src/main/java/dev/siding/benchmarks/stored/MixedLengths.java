package dev.siding.benchmarks.stored;

import dev.siding.Job;
import dev.siding.benchmarks.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;

/** Milliseconds for some processes to work off one list of quick and slow jobs. */
public final class MixedLengths implements Trial {
  record Sleep(String payload, int millis) implements Job {
    @Override
    public void run() throws InterruptedException {
      if (millis > 0) {
        Thread.sleep(millis);
      }
    }
  }

  private final Siding siding;
  private final List<Sleep> jobs;
  private final List<WorkerProcess> workers = new ArrayList<>();

  public MixedLengths(String name, String url, String processes) throws IOException {
    int count = Integer.parseInt(processes);
    siding = new Siding(url);
    jobs = jobs(count);
    while (workers.size() < count) {
      workers.add(new WorkerProcess(name, url));
    }
  }

  /** Like jobs come in runs, so that quick ones tempt a process to claim too many slow ones. */
  private static List<Sleep> jobs(int processes) {
    List<List<Sleep>> runs = new ArrayList<>();
    for (int i = 0; i < Sizes.scaled(2 * processes); i++) {
      runs.add(Collections.nCopies(500, new Sleep(Sizes.PAYLOAD, 0)));
      runs.add(Collections.nCopies(100, new Sleep(Sizes.PAYLOAD, 10)));
      runs.add(Collections.nCopies(40, new Sleep(Sizes.PAYLOAD, 100)));
    }
    Collections.shuffle(runs, new Random(1));
    return runs.stream().flatMap(List::stream).toList();
  }

  /** The time if each job went, in order and at no cost, to the first worker to be free. */
  static double ideal(int processes) {
    PriorityQueue<Integer> freeAt =
        new PriorityQueue<>(Collections.nCopies(processes * Sizes.WORKERS, 0));
    jobs(processes).forEach(job -> freeAt.add(freeAt.remove() + job.millis()));
    return Collections.max(freeAt);
  }

  @Override
  public double round() {
    siding.pusher.pushAll(jobs);
    long start = System.nanoTime();
    // None of them runs in this process.
    return (Runs.awaitCommitted(siding, 0) - start) / 1e6;
  }

  @Override
  public void close() {
    workers.forEach(WorkerProcess::close);
    siding.close();
  }
}
