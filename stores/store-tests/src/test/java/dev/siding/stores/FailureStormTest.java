package dev.siding.stores;

import static com.google.common.base.Preconditions.checkState;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.Job;
import dev.siding.JobInfo;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.ChildJvm;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FailureStormTest extends StoreFixture {
  /** The full size is {@code -Dstorm.jobs=100000 -Dstorm.attempts=10 -Dstorm.heap=256m}. */
  private static final int JOBS = Integer.getInteger("storm.jobs", 3000);

  record Deep(int number) implements Job {
    @Override
    public void run() {
      fall(150);
    }

    private void fall(int depth) {
      if (depth > 0) {
        fall(depth - 1);
      }
      throw new IllegalStateException(
          "Order " + number + " failed at " + System.nanoTime(), new IOException("HTTP 503"));
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ofSeconds(1);
    }
  }

  /** Prints the longest that another queue's job took, once every failing job is dead. */
  public static void main(String[] args) {
    int jobs = Integer.parseInt(args[0]);
    try (Queue queue = Queues.load()) {
      for (int from = 0; from < jobs; from += 500) {
        int first = from;
        queue.pushAtomically(
            all ->
                IntStream.range(first, first + 500)
                    .forEach(
                        number -> all.push(new Deep(number), PLAIN.queue("storm-" + number % 4))));
      }
      long longest = 0;
      while (queue.admin().count(DEAD) < jobs) {
        long start = System.nanoTime();
        if (queue instanceof TestQueue manual) {
          manual.retryFailures().advance(Duration.ofSeconds(1));
        } else {
          checkState(queue.push(new Parcel("prompt"), PLAIN).await(MAX_WAIT) == SUCCEEDED);
          longest = Math.max(longest, System.nanoTime() - start);
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(250));
        }
      }
      JobInfo last = queue.admin().list(JobFilter.in(DEAD).limit(1)).jobs().get(0);
      String trace = Iterables.getLast(last.errors()).stackTrace();
      System.out.printf(
          "dead with %d frames; another queue waited %d ms%n",
          trace.lines().filter(line -> line.contains("Deep.fall")).count(), longest / 1_000_000);
    }
  }

  @ParameterizedTest
  @EnumSource
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void failingJobsEndDeadInASmallHeapWhileAnotherQueueGoesOn(Backend backend) throws IOException {
    Properties settings =
        backend.fresh(
            directory,
            "siding.max-attempts=" + Integer.getInteger("storm.attempts", 2),
            "siding.capacity=" + (JOBS + 1));
    try (ChildJvm worker =
        Stores.child(FailureStormTest.class, settings)
            .option("-Xmx" + System.getProperty("storm.heap", "40m"))
            .option("-XX:+ExitOnOutOfMemoryError")
            .option("-XX:TieredStopAtLevel=" + (JOBS > 10_000 ? 4 : 1))
            .args("" + JOBS)
            .start()) {
      patiently().atMost(Duration.ofMinutes(JOBS > 10_000 ? 14 : 2)).until(() -> !worker.isAlive());

      System.out.println(backend + " " + worker.awaitLine("dead with 151 frames"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRepeatedStackTraceIsStoredOnceAndGoesWithItsLastJob(Stores store) throws SQLException {
    Database database = empty(store);
    try (SteppedStore stepped = SteppedStore.on(store, database.url())) {
      stepped.push(List.of(new Deep(1), new Deep(22), new Deep(333)), PLAIN.maxAttempts(3));
      for (int round = 0; round < 6; round++) {
        stepped.runAndClaim(3, "default", 3);
        stepped.advance(Duration.ofSeconds(1));
      }
      stepped.admin.delete("1");
      stepped.advance(Duration.ofDays(30));
      stepped.pruning().step();

      assertThat(stepped.keyNames("trace/")).hasSize(1);
      assertThat(stepped.admin.info("3").orElseThrow().errors())
          .hasSize(3)
          .allSatisfy(
              error ->
                  assertThat(error.stackTrace())
                      .startsWith("java.lang.IllegalStateException: " + error.message() + "\n\tat ")
                      .contains("Deep.fall", "Deep.run"));
      if (store != Stores.REDIS) {
        assertThat(database.column("SELECT notes FROM siding_jobs"))
            .allMatch(notes -> notes.length() < 300);
      }

      stepped.admin.deleteAll(JobFilter.in(DEAD), done -> {});
      stepped.pruning().step();
      assertThat(stepped.keyNames("trace/")).isEmpty();
      assertThat(database.linkNames()).isEmpty();
      assertThat(database.jobsWithRecords()).isEmpty();
    }
  }
}
