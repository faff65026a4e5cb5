package dev.siding.benchmarks.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * From push to finished: each calling thread pushes a burst, then waits until all of it has run.
 */
@State(Scope.Benchmark)
@OperationsPerInvocation(Throughput.BURST)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class Throughput {
  /** Over Siding's default capacity, so that waiting for capacity is part of the figure. */
  static final int BURST = 200_000;

  private static final int LIST = 1_000;

  @Param(Contender.SIDING)
  String contender;

  private Contender pool;

  @Setup
  public void start() {
    pool = Contender.start(contender);
  }

  @TearDown
  public void stop() {
    pool.close();
  }

  @Benchmark
  public void push() {
    RunCounter counter = new RunCounter();
    for (int i = 0; i < BURST; i++) {
      pool.push(counter);
    }
    counter.await(BURST);
  }

  @Benchmark
  public void pushAll() {
    RunCounter counter = new RunCounter();
    List<RunCounter> list = new ArrayList<>(Collections.nCopies(LIST, counter));
    for (int i = 0; i < BURST / LIST; i++) {
      pool.pushAll(list);
    }
    counter.await(BURST);
  }

  @Benchmark
  public long submit() {
    RunCounter counter = new RunCounter();
    List<CompletableFuture<Long>> futures = new ArrayList<>(BURST);
    for (int i = 0; i < BURST; i++) {
      futures.add(pool.submit(counter));
    }
    counter.await(BURST);
    return futures.stream().mapToLong(CompletableFuture::join).sum();
  }
}
