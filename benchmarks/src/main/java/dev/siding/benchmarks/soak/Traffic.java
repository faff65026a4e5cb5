package dev.siding.benchmarks.soak;

import com.google.common.util.concurrent.RateLimiter;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.benchmarks.application.StarterApplication;
import dev.siding.benchmarks.stored.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A steady mix of every kind of job, and the account of which have yet to run. */
final class Traffic {
  static final int JOBS_PER_SECOND = 500;

  private static final JobOptions NOW = JobOptions.defaults();
  private static final Set<Long> OWED = ConcurrentHashMap.newKeySet();
  private static final LongAdder UNOWED = new LongAdder();
  private static final LongAdder TICKS = new LongAdder();

  record Numbered(long number, int failures, String payload) implements Job {
    @Override
    public void run() throws IOException {
      if (JobContext.current().attempt() <= failures) {
        throw new IOException("No answer for order " + number);
      }
      markRun(number);
    }
  }

  public record Tick() implements Job {
    @Override
    public void run() {
      TICKS.increment();
    }
  }

  private final RateLimiter pace = RateLimiter.create(JOBS_PER_SECOND);
  private final StarterApplication application;
  private final Queue queue;
  private final List<Consumer<String>> kinds;
  private long pushed;

  Traffic(StarterApplication application) {
    this.application = application;
    queue = application.queue();
    kinds =
        List.of(
            key -> IntStream.range(0, 10).forEach(any -> queue.push(job())),
            key -> queue.pushAll(jobs(10)),
            key -> application.inTransaction(joined -> jobs(2).forEach(joined::push)),
            key -> rollBack(),
            key -> queue.push(job(), NOW.queue("mail").priority(1).meta("tenant", key)),
            key -> queue.push(job(), NOW.delay(Duration.ofSeconds(5))),
            key -> queue.push(new Numbered(owe(), 1, Sizes.PAYLOAD)),
            this::pushTwice,
            key -> pushThree(NOW.ordered(key)),
            key -> pushThree(NOW.concurrency(key, 2)),
            key -> pushThree(NOW.rate(key, 2, Duration.ofSeconds(1))),
            key -> queue.pushBatch(this::fill),
            key -> queue.push(job(), NOW.after(queue.push(job(), NOW))),
            key -> submit());
  }

  /** Pushes at the set pace, with keys that are never used again. */
  void runUntil(long deadline) {
    while (System.nanoTime() - deadline < 0) {
      for (Consumer<String> kind : kinds) {
        long before = pushed;
        kind.accept("customer-" + pushed);
        pace.acquire((int) Math.max(1, pushed - before));
      }
    }
  }

  private void rollBack() {
    application.transactions.executeWithoutResult(
        transaction -> {
          queue.push(new Numbered(-1, 0, Sizes.PAYLOAD));
          transaction.setRollbackOnly();
        });
  }

  private void pushTwice(String key) {
    JobOptions once = NOW.unique(key).delay(Duration.ofSeconds(10));
    Job job = job();
    queue.push(job, once);
    queue.push(job, once);
  }

  private void pushThree(JobOptions options) {
    jobs(3).forEach(job -> queue.push(job, options));
  }

  private void fill(Batch.Contents batch) {
    batch.pushAll(jobs(5));
    batch.onSuccess(job());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Work that fails stays owed.
  private void submit() {
    long number = owe();
    queue.submit(() -> number).thenAccept(Traffic::markRun);
  }

  private List<Job> jobs(int count) {
    return Stream.generate(this::job).limit(count).toList();
  }

  private Job job() {
    return new Numbered(owe(), 0, Sizes.PAYLOAD);
  }

  private long owe() {
    OWED.add(++pushed);
    return pushed;
  }

  private static void markRun(long number) {
    if (!OWED.remove(number)) {
      UNOWED.increment();
    }
  }

  long pushed() {
    return pushed;
  }

  int owed() {
    return OWED.size();
  }

  /** Gives the last jobs a minute to run, and says what is wrong with the account. */
  List<String> faults() throws InterruptedException {
    for (int i = 0; i < 600 && !OWED.isEmpty(); i++) {
      Thread.sleep(100);
    }
    List<String> faults = new ArrayList<>();
    if (!OWED.isEmpty()) {
      faults.add(OWED.size() + " jobs never ran");
    }
    if (UNOWED.sum() > 0) {
      faults.add(UNOWED + " jobs ran twice, or after a rollback");
    }
    if (TICKS.sum() == 0) {
      faults.add("the schedule never fired");
    }
    return faults;
  }
}
