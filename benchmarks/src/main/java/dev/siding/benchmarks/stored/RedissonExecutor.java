package dev.siding.benchmarks.stored;

import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RExecutorService;
import org.redisson.api.RedissonClient;
import org.redisson.api.WorkerOptions;
import org.redisson.api.options.ExecutorOptions;
import org.redisson.config.Config;

/** Redisson's executor service, tuned for throughput. It deletes a task that has run. */
final class RedissonExecutor implements Contender {

  static final class NoOp implements Runnable, Serializable {
    private static final long serialVersionUID = 1;

    final String payload;

    NoOp(String payload) {
      this.payload = payload;
    }

    @Override
    public void run() {
      Runs.add(payload);
    }
  }

  private final ExecutorService threads = Executors.newFixedThreadPool(Sizes.WORKERS);
  private final List<RExecutorService> fetchers = new ArrayList<>();
  private final RedissonClient client;
  private RExecutorService executor;
  private int round;

  RedissonExecutor(String url) {
    Config config = new Config();
    config.setNettyThreads(2);
    config.useSingleServer().setAddress(url).setTimeout(60_000);
    client = Redisson.create(config);
    executor = open();
  }

  private RExecutorService open() {
    return client.getExecutorService(
        ExecutorOptions.name("round" + round).taskRetryInterval(Duration.ZERO));
  }

  @Override
  public void push(String payload) {
    executor.execute(new NoOp(payload));
  }

  @Override
  public void pushAll(int jobs) {
    executor.execute(
        Stream.generate(() -> new NoOp(Sizes.PAYLOAD)).limit(jobs).toArray(Runnable[]::new));
  }

  /** A registration fetches one task at a time, so each worker gets its own. */
  @Override
  public void work() {
    for (int i = 0; i < Sizes.WORKERS; i++) {
      RExecutorService fetcher = open();
      fetcher.registerWorkers(WorkerOptions.defaults().workers(1).executorService(threads));
      fetchers.add(fetcher);
    }
  }

  /** It has no pause, so the next backlog goes under a name that nobody serves yet. */
  @Override
  public void pause() {
    fetchers.forEach(RExecutorService::deregisterWorkers);
    fetchers.clear();
    round++;
    executor = open();
  }

  @Override
  public boolean hasUnfinished() {
    return executor.getTaskCount() > 0;
  }

  @Override
  public void close() {
    // By default it would wait for the fetches that are blocked.
    client.shutdown(0, 0, TimeUnit.SECONDS);
    threads.shutdown();
  }
}
