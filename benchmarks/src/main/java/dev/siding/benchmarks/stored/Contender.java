package dev.siding.benchmarks.stored;

import java.time.Duration;

/** A job queue on a store. It only pushes until it is told to work. */
public interface Contender extends AutoCloseable {
  String SIDING = "Siding";
  String DB_SCHEDULER = "db-scheduler";
  String EAGER_DB_SCHEDULER = "db-scheduler, 10 ms";
  String JOBRUNR = "JobRunr";
  String REDISSON = "Redisson";

  /** Siding, with all jobs under one concurrency key. */
  String LIMITED = "limited";

  /** How many of those may run at once. */
  int LIMIT = 10;

  /** Siding, with all jobs on one ordered key. */
  String ORDERED = "ordered";

  static Contender open(String name, String url) {
    return switch (name) {
      case SIDING -> SidingOnStore.open(url, SidingOnStore.PLAIN);
      case LIMITED -> SidingOnStore.open(url, new Coordinated.OneKey(Sizes.PAYLOAD));
      case ORDERED -> SidingOnStore.open(url, new Coordinated.Ordered(Sizes.PAYLOAD));
      case REDISSON -> new RedissonExecutor(url);
      case DB_SCHEDULER -> new DbScheduler(url, Duration.ofMillis(100));
      case EAGER_DB_SCHEDULER -> new DbScheduler(url, Duration.ofMillis(10));
      case JOBRUNR -> new JobRunr(url);
      default -> AdverseConditions.open(name, url);
    };
  }

  default void push() {
    push(Sizes.PAYLOAD);
  }

  /** Pushes a plain job, which hands this payload to {@link Runs}. */
  void push(String payload);

  /** Pushes one list. */
  void pushAll(int jobs);

  /** Starts the workers, or lets them go on after {@link #pause}. */
  void work();

  void pause();

  /** Gets ready, off the clock, for a backlog that has just been pushed. */
  default void prepare() {}

  /** Looks for jobs now, if the workers would otherwise sit out a long poll. */
  default void skipPoll() {}

  /** Whether the store has a job that is due and has no committed outcome. */
  boolean hasUnfinished();

  @Override
  void close();
}
