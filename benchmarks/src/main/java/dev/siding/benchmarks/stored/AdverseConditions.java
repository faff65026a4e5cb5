package dev.siding.benchmarks.stored;

import dev.siding.Job;
import dev.siding.JobOptions;
import java.time.Duration;
import java.util.Collections;

/** Siding under conditions that could slow it. Each is a contender for the ordinary trials. */
final class AdverseConditions {
  record InQueue(String payload, int number) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().queue("queue-" + number);
    }
  }

  record NextWeek(String payload) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().delay(Duration.ofDays(7));
    }
  }

  private AdverseConditions() {}

  static Siding open(String name, String url) {
    return switch (name) {
      case "stale" -> new StaleStatistics(url);
      case "snapshot" -> new OldSnapshot(url);
      case "later" -> besideLaterJobs(url);
      case "queues" -> new ManyQueues(url);
      case "large" -> new LargePayloads(url);
      case "keys" -> new Coordinated.ManyKeys(url);
      case "unique" -> new Coordinated.UniqueKeys(url);
      case "batch" -> new Coordinated.InBatches(url);
      case "blocked" -> new Coordinated.BesideBlocked(url);
      default -> throw new IllegalArgumentException(name + " is not a contender.");
    };
  }

  private static Siding besideLaterJobs(String url) {
    Siding siding = new Siding(url);
    Job job = new NextWeek(Sizes.PAYLOAD);
    Sizes.inLists(
        Sizes.scaled(1_000_000), jobs -> siding.pusher.pushAll(Collections.nCopies(jobs, job)));
    return siding;
  }

  private static final class StaleStatistics extends Siding {
    /** Enough for the driver to prepare each statement, and the server to settle on a plan. */
    private static final int TRICKLE = 40;

    StaleStatistics(String url) {
      super(url);
      if (!database.isSqlite()) {
        database.run("ALTER TABLE siding_jobs SET (autovacuum_enabled = false)");
      }
    }

    @Override
    public void pause() {
      database.run(database.isSqlite() ? "DELETE FROM siding_jobs" : "TRUNCATE siding_jobs");
      database.analyze("siding_jobs");
      for (int i = 0; i < TRICKLE; i++) {
        push();
        Runs.awaitCommitted(this, 1);
      }
      super.pause();
    }
  }

  private static final class OldSnapshot extends Siding {
    private final Database reader;

    OldSnapshot(String url) {
      super(url);
      reader = new Database(url);
      reader.run(
          reader.isSqlite() ? "BEGIN" : "BEGIN ISOLATION LEVEL REPEATABLE READ",
          "SELECT count(*) FROM siding_format");
    }

    @Override
    public void close() {
      reader.close();
      super.close();
    }
  }

  private static final class ManyQueues extends Siding {
    ManyQueues(String url) {
      super(url);
    }

    @Override
    Job job(int index) {
      return new InQueue(Sizes.PAYLOAD, index % 100);
    }

    /** Queues that were resumed one by one would be drained one by one. */
    @Override
    public void pause() {
      stopWorkers();
    }

    /** Starts new workers, so that the clock starts as they do. */
    @Override
    public void prepare() {
      super.work();
    }

    @Override
    public void work() {}
  }

  private static final class LargePayloads extends Siding {
    private static final Job LARGE = new NoOp(Sizes.payload(10_000));

    LargePayloads(String url) {
      super(url);
    }

    @Override
    Job job(int index) {
      return LARGE;
    }
  }
}
