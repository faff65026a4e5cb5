package dev.siding.benchmarks.memory;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** From push to finished, for a burst of jobs that have a priority or a delay. */
@State(Scope.Benchmark)
@OperationsPerInvocation(Scheduling.BURST)
@SuppressWarnings("NullAway.Init") // JMH fills the fields.
public class Scheduling {
  static final int BURST = 100_000;

  @Param(Contender.SIDING)
  String contender;

  private final RunCounter counter = new RunCounter();
  private Scheduler scheduler;

  @Setup
  public void start() {
    scheduler = Scheduler.start(contender, counter);
  }

  @TearDown
  public void stop() {
    scheduler.close();
  }

  @Benchmark
  public void priority() {
    scheduler.pushMixedPriorities(BURST);
    counter.awaitAndReset(BURST);
  }

  @Benchmark
  public void delay() {
    scheduler.pushDelayed(BURST);
    counter.awaitAndReset(BURST);
  }
}
