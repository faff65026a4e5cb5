package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobListener;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.inline.TestQueue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListenerTest extends StoreFixture {
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final List<JobFailure> failures = new CopyOnWriteArrayList<>();

  record Fine() implements Job {
    @Override
    public void run() {}
  }

  record Broken() implements Job {
    @Override
    public void run() {
      throw new IllegalStateException("broken");
    }

    @Override
    public Duration backoff(int attempt) {
      return Duration.ZERO;
    }
  }

  private final JobListener recorder =
      new JobListener() {
        @Override
        public void onPush(Event job) {
          note("push", job);
        }

        @Override
        public void onStart(Event job) {
          note("start", job);
        }

        @Override
        public void onOutcome(Event job, JobListener.Outcome outcome) {
          note(outcome.name(), job);
        }

        private void note(String what, Event job) {
          heard.add(what + " " + job.type().replaceFirst(".*\\$", "") + " " + job.attempt());
        }
      };

  private Queue open(String backend, UnaryOperator<Queues.Builder> extras) {
    Queues.Builder builder =
        Queues.builder().properties(new Properties()).workers(1).errorHandler(failures::add);
    if (backend.equals("test") || backend.equals("threaded")) {
      builder.backend(backend);
    } else {
      builder.properties(Stores.settings(Stores.valueOf(backend).newUrl(directory)));
    }
    return extras.apply(builder).listener(recorder).build();
  }

  private void awaitHeard(Queue queue, int events) {
    if (queue instanceof TestQueue test) {
      test.retryFailures().advance(Duration.ofSeconds(1));
    }
    patiently().until(() -> heard.size() >= events);
  }

  @ParameterizedTest
  @ValueSource(strings = {"test", "threaded", "SQLITE", "POSTGRES", "REDIS"})
  void itHearsOfEachPushStartAndOutcomeAndTheHandlerStillGetsFailures(String backend) {
    try (Queue queue = open(backend, builder -> builder)) {
      queue.push(new Fine());
      queue.pushAll(List.of(new Fine(), new Fine()));
      queue.push(new Broken(), JobOptions.defaults().maxAttempts(2));
      awaitHeard(queue, 14);
    }

    assertThat(heard)
        .containsExactlyInAnyOrder(
            "push Fine 0",
            "push Fine 0",
            "push Fine 0",
            "start Fine 1",
            "start Fine 1",
            "start Fine 1",
            "SUCCEEDED Fine 1",
            "SUCCEEDED Fine 1",
            "SUCCEEDED Fine 1",
            "push Broken 0",
            "start Broken 1",
            "RETRIED Broken 1",
            "start Broken 2",
            "DEAD Broken 2");
    assertThat(failures).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"test", "threaded", "SQLITE", "POSTGRES", "REDIS"})
  void aSchedulesJobCountsAsAPush(String backend) {
    try (Queue queue =
        open(
            backend,
            builder ->
                builder.schedule("often", Schedule.every(Duration.ofMillis(50)), new Fine()))) {
      awaitHeard(queue, 9);
      patiently().until(() -> count("push Fine 0") >= count("start Fine 1"));
    }

    assertThat(count("start Fine 1")).isPositive();
  }

  private int count(String event) {
    return Collections.frequency(heard, event);
  }

  @ParameterizedTest
  @ValueSource(strings = {"test", "threaded", "SQLITE"})
  void aDuplicateIsNoPushAndAListenerThatThrowsHarmsNothing(String backend) {
    JobListener throwing =
        new JobListener() {
          @Override
          public void onPush(Event job) {
            throw new AssertionError("from the listener");
          }

          @Override
          public void onStart(Event job) {
            throw new AssertionError("from the listener");
          }
        };
    try (Queue queue = open(backend, builder -> builder.listener(throwing))) {
      JobOptions once = JobOptions.defaults().unique("once");
      queue.pushAtomically(
          both -> {
            both.push(new Fine(), once);
            both.push(new Fine(), once);
          });
      awaitHeard(queue, 3);
    }

    assertThat(heard).containsExactlyInAnyOrder("push Fine 0", "start Fine 1", "SUCCEEDED Fine 1");
  }
}
