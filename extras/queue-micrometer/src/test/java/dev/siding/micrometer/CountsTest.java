package dev.siding.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import dev.siding.micrometer.Jobs.Broken;
import dev.siding.micrometer.Jobs.Endless;
import dev.siding.micrometer.Jobs.Fine;
import dev.siding.micrometer.Jobs.Sleepy;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CountsTest extends Scraped {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final String PUSHES = "siding_pushes_total";
  private static final String ATTEMPTS = "siding_attempts_total";

  @ParameterizedTest
  @ValueSource(strings = {"inline", "test", "threaded", "sqlite"})
  void everyBackendCountsAndTimesItsJobs(String backend) {
    Queue queue = open(backend, 2);

    queue.push(new Fine());
    queue.pushAll(List.of(new Fine(), new Fine()));
    queue.push(new Fine(), PLAIN.queue("mail"));
    queue.pushBatch(batch -> batch.push(new Fine(), PLAIN.queue("mail")));
    if (queue instanceof TestQueue test) {
      test.drain();
    }

    awaitSum(3, ATTEMPTS, "\"default\"", "succeeded", type(Fine.class));
    awaitSum(2, ATTEMPTS, "\"mail\"", "succeeded", type(Fine.class));
    assertThat(series(PUSHES)).containsExactlyInAnyOrder(3.0, 2.0);
    assertThat(sum(ATTEMPTS, "dead")).isZero();
    assertThat(sum("siding_wait_seconds_count")).isEqualTo(5);
    assertThat(sum("siding_run_seconds_count")).isEqualTo(5);
    assertThat(sum("siding_run_seconds_sum")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"threaded", "sqlite"})
  void attemptsAreCountedByHowTheyEnded(String backend) throws InterruptedException {
    Queue queue = open(backend, 2);

    queue.pushAll(List.of(new Sleepy(), new Broken(), new Broken()));
    JobHandle cancelled = queue.push(new Endless(), PLAIN);
    started.acquire();
    cancelled.cancel();
    queue.push(new Endless(), PLAIN.timeout(Duration.ofMillis(20)).maxAttempts(1));

    awaitSum(1, ATTEMPTS, "snoozed", type(Sleepy.class));
    awaitSum(2, ATTEMPTS, "dead", type(Broken.class));
    awaitSum(18, ATTEMPTS, "retried", type(Broken.class));
    awaitSum(1, ATTEMPTS, "cancelled", type(Endless.class));
    awaitSum(1, ATTEMPTS, "dead", type(Endless.class));
    assertThat(sum(ATTEMPTS)).isEqualTo(23);
    assertThat(sum(PUSHES, type(Broken.class))).isEqualTo(2);
    assertThat(registry.scrape()).doesNotContain("declined");
  }

  @Test
  void aJobThatClosingStopsIsHandedBack() throws InterruptedException {
    Queue queue = open("sqlite", 1);
    queue.push(new Endless());
    started.acquire();

    queue.close();

    awaitSum(1, ATTEMPTS, "handed_back");
  }

  @Test
  void aDuplicateOrAnAbandonedPushIsNotCounted() {
    Queue queue = open("sqlite", 0);

    queue.push(new Fine(), PLAIN.unique("report"));
    queue.push(new Fine(), PLAIN.unique("report"));
    assertThatThrownBy(
            () ->
                queue.pushAtomically(
                    all -> {
                      all.push(new Fine());
                      new Broken().run();
                    }))
        .hasMessageContaining("declined");

    assertThat(sum(PUSHES)).isEqualTo(1);
  }

  @Test
  void waitingStartsWhenTheJobIsDue() {
    TestQueue queue = measured(new TestQueue());
    queue.admin().pause("default");
    queue.push(new Fine(), PLAIN.delay(Duration.ofHours(1)));
    queue.advance(Duration.ofMinutes(61));

    queue.admin().resume("default");
    queue.drain();

    assertThat(sum("siding_wait_seconds_sum")).isEqualTo(60);
  }

  @Test
  void aClassesLambdasShareOneType() {
    Queue queue = measured(new InlineQueue());

    queue.push(() -> {});
    queue.push(() -> {});

    assertThat(series(PUSHES, "CountsTest$$Lambda\"")).containsExactly(2.0);
  }

  @Test
  void queuesPastTheCapAreCountedAsOther() {
    Queue queue = measured(new InlineQueue());

    for (int i = 0; i < 200; i++) {
      queue.push(new Fine(), PLAIN.queue("tenant-" + i));
    }

    assertThat(series(PUSHES)).hasSize(Labels.MOST_QUEUES);
    assertThat(sum(PUSHES, "queue=\"other\"")).isEqualTo(151);
    assertThat(sum(PUSHES)).isEqualTo(200);
  }

  @Test
  void typesPastTheCapAreOtherAndEarlierOnesKeepTheirNames() {
    Labels labels = new Labels();
    labels.of("mail", "App$$Lambda$14/0x01");
    for (int i = 1; i < Labels.MOST_PAIRS; i++) {
      assertThat(labels.of("mail", "Job" + i).type()).isEqualTo("Job" + i);
    }

    assertThat(labels.of("mail", "Late").type()).isEqualTo("other");
    assertThat(labels.of("mail", "App$$Lambda/0x02").type()).isEqualTo("App$$Lambda");
  }

  @Test
  void eachRegistryCountsOnceUntilTheMetricsClose() {
    Queue queue = new InlineQueue();
    SimpleMeterRegistry second = new SimpleMeterRegistry();
    try (QueueMetrics metrics = new QueueMetrics(queue, Tags.of("store", "main"))) {
      List.of(registry, registry, second).forEach(metrics::bindTo);
      queue.push(new Fine());
    }

    queue.push(new Fine());

    assertThat(sum(PUSHES, "store=\"main\"")).isEqualTo(1);
    assertThat(second.get("siding.pushes").counter().count()).isEqualTo(1);
    assertThat(registry.scrape()).doesNotContain("siding_depth");
  }

  @Test
  void aRegistryThatThrowsHarmsNoJob() {
    Queue queue = measured(new InlineQueue());
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                throw new IllegalArgumentException("No new meters.");
              }
            });

    assertThat(queue.push(new Fine(), PLAIN).state()).isEqualTo(JobState.SUCCEEDED);
  }

  public static final class Homemade implements Queue {
    @Override
    public void push(Job job) {}
  }

  @Test
  void aUsersOwnBackendIsRefusedByName() {
    try (Queue queue = Jobs.queue("backend", Homemade.class.getName()).build()) {
      assertThatThrownBy(() -> new QueueMetrics(queue))
          .isInstanceOf(UnsupportedOperationException.class)
          .hasMessageContainingAll("QueueMetrics", Homemade.class.getName());
    }
  }
}
