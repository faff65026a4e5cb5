package dev.siding.benchmarks.memory;

import dev.siding.benchmarks.Trial;
import dev.siding.inline.TestQueue;

/** Microseconds for what the smallest test does: a new queue, one push and a drain. */
public record TestQueueCycle(String contender) implements Trial {
  private static final int CYCLES = 10_000;

  @Override
  public double round() {
    Tally tally = new Tally();
    long start = System.nanoTime();
    for (int i = 0; i < CYCLES; i++) {
      TestQueue queue = new TestQueue();
      queue.push(tally);
      queue.drain();
    }
    tally.await(CYCLES);
    return (System.nanoTime() - start) / 1e3 / CYCLES;
  }
}
