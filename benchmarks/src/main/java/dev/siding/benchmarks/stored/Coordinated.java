package dev.siding.benchmarks.stored;

import dev.siding.Job;
import dev.siding.JobOptions;
import java.time.Duration;
import java.util.Collections;

/** Siding with jobs that have keys or a batch. Each is a contender for the ordinary trials. */
final class Coordinated {
  private static final int KEYS = 4_000;

  record Limited(String payload, long key) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().concurrency("key-" + key, 1);
    }
  }

  record OneKey(String payload) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().concurrency("key", Contender.LIMIT);
    }
  }

  record Unique(String payload, long key) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().unique("key-" + key);
    }
  }

  record Ordered(String payload) implements Job {
    @Override
    public void run() {
      Runs.add(payload);
    }

    @Override
    public JobOptions options() {
      return JobOptions.defaults().ordered("key");
    }
  }

  private Coordinated() {}

  static final class ManyKeys extends Siding {
    private long pushed;

    ManyKeys(String url) {
      super(url);
    }

    @Override
    Job job(int index) {
      return new Limited(Sizes.PAYLOAD, pushed++ % KEYS);
    }
  }

  static final class UniqueKeys extends Siding {
    private long pushed;

    UniqueKeys(String url) {
      super(url);
    }

    @Override
    Job job(int index) {
      return new Unique(Sizes.PAYLOAD, pushed++);
    }
  }

  static final class InBatches extends Siding {
    InBatches(String url) {
      super(url);
    }

    /** The last of the jobs is the callback, so a drain also checks that it runs once. */
    @Override
    public void pushAll(int jobs) {
      pusher.pushBatch(
          batch -> {
            batch.pushAll(Collections.nCopies(jobs - 1, job(0)));
            batch.onSuccess(job(0));
          });
    }
  }

  static final class BesideBlocked extends Siding {
    BesideBlocked(String url) {
      super(url);
      Job job = new Ordered(Sizes.PAYLOAD);
      pusher.push(job, JobOptions.defaults().delay(Duration.ofDays(7)));
      Sizes.inLists(
          Sizes.scaled(1_000_000), jobs -> pusher.pushAll(Collections.nCopies(jobs, job)));
    }

    @Override
    public boolean hasUnfinished() {
      return hasUnfinishedFrom(READY);
    }
  }
}
