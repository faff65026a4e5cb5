package dev.siding.benchmarks.memory;

import dev.siding.Queue;
import dev.siding.Queues;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;

/** Something that runs work on ten threads. */
interface Contender extends AutoCloseable {
  int WORKERS = 10;
  String SIDING = "Siding";
  String THREAD_POOL = "ThreadPoolExecutor";
  String FORK_JOIN = "ForkJoinPool";

  static Contender start(String name) {
    return switch (name) {
      case SIDING -> {
        Properties settings = new Properties();
        settings.setProperty("siding.backend", "threaded");
        settings.setProperty("siding.workers", Integer.toString(WORKERS));
        yield new Siding(Queues.load(settings));
      }
      case THREAD_POOL -> new Jdk(Executors.newFixedThreadPool(WORKERS));
      case FORK_JOIN -> new Jdk(new ForkJoinPool(WORKERS));
      default -> throw new IllegalArgumentException(name + " is not a contender.");
    };
  }

  void push(Work work);

  void pushAll(List<? extends Work> list);

  CompletableFuture<Long> submit(RunCounter counter);

  @Override
  void close();

  record Siding(Queue queue) implements Contender {
    @Override
    public void push(Work work) {
      queue.push(work);
    }

    @Override
    public void pushAll(List<? extends Work> list) {
      queue.pushAll(list);
    }

    @Override
    public CompletableFuture<Long> submit(RunCounter counter) {
      return queue.submit(counter);
    }

    @Override
    public void close() {
      queue.close();
    }
  }

  record Jdk(ExecutorService executor) implements Contender {
    @Override
    public void push(Work work) {
      executor.execute(work);
    }

    /** Not invokeAll, which would make a future for each and wait for it. */
    @Override
    public void pushAll(List<? extends Work> list) {
      for (Work work : list) {
        executor.execute(work);
      }
    }

    @Override
    public CompletableFuture<Long> submit(RunCounter counter) {
      return CompletableFuture.supplyAsync(counter, executor);
    }

    @Override
    public void close() {
      executor.shutdown();
    }
  }
}
