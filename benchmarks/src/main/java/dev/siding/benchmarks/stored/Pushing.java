package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Trial;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Jobs a second that some threads push, singly or in lists, while nobody works. */
public class Pushing implements Trial {
  final Contender contender;
  private final int threads;
  private final int list;
  private final ExecutorService pushers = Executors.newCachedThreadPool();

  public Pushing(String name, String url, String threads, String list) {
    contender = Contender.open(name, url);
    this.threads = Integer.parseInt(threads);
    this.list = Integer.parseInt(list);
  }

  @Override
  public double round() throws Exception {
    long start = System.nanoTime();
    Callable<Long> pusher = () -> pushUntil(start + Sizes.ROUND_NANOS);
    long jobs = 0;
    for (Future<Long> pushed : pushers.invokeAll(Collections.nCopies(threads, pusher))) {
      jobs += pushed.get();
    }
    return jobs * 1e9 / (end(jobs) - start);
  }

  /** When a round that has pushed this many jobs is over. */
  long end(long jobs) {
    return System.nanoTime();
  }

  private long pushUntil(long deadline) {
    long jobs = 0;
    for (; System.nanoTime() - deadline < 0; jobs += list) {
      if (list == 1) {
        contender.push();
      } else {
        contender.pushAll(list);
      }
    }
    return jobs;
  }

  @Override
  public void close() {
    pushers.shutdown();
    contender.close();
  }
}
