package dev.siding.benchmarks.memory;

import dev.siding.Job;
import dev.siding.benchmarks.Trial;
import dev.siding.inline.TestQueue;

/** Microseconds for what the smallest test does: a new queue, one push and a drain. */
public record TestQueueCycle(String contender) implements Trial {
  private static final int CYCLES = 10_000;
  private static final RunCounter RUNS = new RunCounter();

  /** Storable, since queue-json is on the class path and the queue then makes its round trip. */
  record Count() implements Job {
    @Override
    public void run() {
      RUNS.run();
    }
  }

  @Override
  public double round() {

    long start = System.nanoTime();
    for (int i = 0; i < CYCLES; i++) {
      TestQueue queue = new TestQueue();
      queue.push(new Count());
      queue.drain();
    }
    RUNS.awaitAndReset(CYCLES);
    return (System.nanoTime() - start) / 1e3 / CYCLES;
  }
}
