package dev.siding.benchmarks.stored;

import java.time.Duration;

/** A job queue on a store. It only pushes until it is told to work. */
interface Contender extends AutoCloseable {
  String SIDING = "Siding";
  String DB_SCHEDULER = "db-scheduler";
  String EAGER_DB_SCHEDULER = "db-scheduler, 10 ms";
  String JOBRUNR = "JobRunr";
  String REDISSON = "Redisson";

  static Contender open(String name, String url) {
    return switch (name) {
      case SIDING -> url.startsWith("redis:") ? new SidingOnRedis(url) : new Siding(url);
      case REDISSON -> new RedissonExecutor(url);
      case DB_SCHEDULER -> new DbScheduler(url, Duration.ofMillis(100));
      case EAGER_DB_SCHEDULER -> new DbScheduler(url, Duration.ofMillis(10));
      case JOBRUNR -> new JobRunr(url);
      default -> AdverseConditions.open(name, url);
    };
  }

  void push();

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
