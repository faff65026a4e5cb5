package dev.siding.benchmarks.memory;

import static dev.siding.benchmarks.Rounds.forked;
import static dev.siding.benchmarks.Rounds.jmh;
import static dev.siding.benchmarks.Suite.Unit.BYTES;
import static dev.siding.benchmarks.Suite.Unit.JOBS_PER_SECOND;
import static dev.siding.benchmarks.Suite.Unit.MICROSECONDS;
import static dev.siding.benchmarks.Suite.Unit.NANOSECONDS;

import dev.siding.benchmarks.Suite;
import dev.siding.benchmarks.Suite.Row;
import dev.siding.benchmarks.Trial;
import java.util.List;

/** The backends that keep jobs in memory, beside the JDK's executors and Quartz's RAM store. */
public final class MemorySuite {
  private static final List<String> POOLS =
      List.of(Contender.SIDING, Contender.THREAD_POOL, Contender.FORK_JOIN);
  private static final List<String> SCHEDULERS =
      List.of(Contender.SIDING, Scheduler.JDK, Scheduler.QUARTZ);

  public static final Suite SUITE =
      new Suite(
          "memory",
          List.of(
              throughput("push1", "single pushes, 1 thread", "push", 1),
              throughput("push4", "single pushes, 4 threads", "push", 4),
              throughput("pushAll", "lists of 1,000", "pushAll", 1),
              throughput("submit", "beside supplyAsync", "submit", 1),
              new Row(
                  "idle", "push to start, median", MICROSECONDS, POOLS, forked(IdleDelay.class)),
              new Row("bytes", "heap per waiting job", BYTES, POOLS, forked(WaitingBytes.class)),
              scheduling("priority", "ten priorities"),
              scheduling("delay", "a delay of 1 ms"),
              backlog("ready100k", "100,000 ready", ReadyBacklog.class, 100_000),
              backlog("ready1m", "1,000,000 ready", ReadyBacklog.class, 1_000_000),
              backlog("later100k", "100,000 due later", LaterBacklog.class, 100_000),
              backlog("later1m", "1,000,000 due later", LaterBacklog.class, 1_000_000),
              new Row(
                  "testQueue",
                  "new, one push, drain",
                  MICROSECONDS,
                  List.of(Contender.SIDING),
                  forked(TestQueueCycle.class))));

  private MemorySuite() {}

  private static Row throughput(String name, String description, String method, int threads) {
    return new Row(
        name, description, JOBS_PER_SECOND, POOLS, jmh(Throughput.class, method, threads));
  }

  private static Row scheduling(String method, String description) {
    return new Row(
        method, description, JOBS_PER_SECOND, SCHEDULERS, jmh(Scheduling.class, method, 1));
  }

  private static Row backlog(
      String name, String description, Class<? extends Trial> trial, int jobs) {
    return new Row(
        name,
        description,
        NANOSECONDS,
        List.of(Contender.SIDING, Scheduler.JDK),
        forked(trial, Integer.toString(jobs)));
  }
}
