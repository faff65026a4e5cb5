package dev.siding.benchmarks.memory;

import static dev.siding.benchmarks.Rounds.forked;
import static dev.siding.benchmarks.Rounds.jmh;
import static dev.siding.benchmarks.Suite.Unit.BYTES;
import static dev.siding.benchmarks.Suite.Unit.JOBS_PER_SECOND;
import static dev.siding.benchmarks.Suite.Unit.MICROSECONDS;

import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Row;
import java.util.List;

/** The threaded backend beside the JDK's executors. */
public final class MemorySuite {
  public static final Suite SUITE =
      new Suite(
          "memory",
          List.of(Contender.SIDING, Contender.THREAD_POOL, Contender.FORK_JOIN),
          List.of(
              throughput("push1", "single pushes, 1 thread", "push", 1),
              throughput("push4", "single pushes, 4 threads", "push", 4),
              throughput("pushAll", "lists of 1,000", "pushAll", 1),
              throughput("submit", "beside supplyAsync", "submit", 1),
              new Row("idle", "push to start, median", MICROSECONDS, forked(IdleDelay.class)),
              new Row("bytes", "heap per waiting job", BYTES, forked(WaitingBytes.class))));

  private MemorySuite() {}

  private static Row throughput(String name, String description, String method, int threads) {
    return new Row(name, description, JOBS_PER_SECOND, jmh(Throughput.class, method, threads));
  }
}
