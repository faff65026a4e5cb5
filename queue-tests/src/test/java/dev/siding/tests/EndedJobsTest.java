package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static dev.siding.tests.Waiting.awaitState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobInfo.FailedAttempt;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EndedJobsTest {
  private static final int KEPT = 1_000;
  private static final int JOBS = 2_500;

  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  @Test
  void theLatestThousandOfEachStateAreKeptAndAllAreCounted() {
    Queue queue = fixture.queue("workers=1");
    for (int i = 0; i < JOBS; i++) {
      queue.push(() -> {}, defaults());
      queue.push(new Failing());
      queue.push(() -> {}, defaults().delay(Duration.ofHours(1))).cancel();
    }
    queue.close();

    for (JobState state : List.of(JobState.SUCCEEDED, JobState.DEAD, JobState.CANCELLED)) {
      assertKeptAndCounted(queue, state);
    }
    assertThat(fixture.failures).hasSize(JOBS);
    assertThat(queue.find(fixture.failures.get(JOBS - KEPT).id())).isPresent();
    assertThat(queue.find(fixture.failures.get(JOBS - KEPT - 1).id())).isEmpty();
  }

  @Test
  void plainJobsThatNobodyWatchedAreKeptAndCountedToo() {
    Queue queue = fixture.queue();
    queue.pushAll(new RunRecorder().jobs(JOBS));
    queue.close();

    assertKeptAndCounted(queue, JobState.SUCCEEDED);
  }

  private static void assertKeptAndCounted(Queue queue, JobState state) {
    JobPage page = queue.admin().list(JobFilter.in(state).limit(KEPT));
    assertThat(page.jobs()).hasSize(KEPT);
    assertThat(page.next()).isEmpty();
    assertThat(queue.admin().count(state)).isEqualTo(JOBS);
  }

  @Test
  void aHandleStillKnowsHowItsJobEndedOnceTheJobIsPruned() {
    Queue queue = fixture.queue("workers=1");
    JobHandle succeeded = queue.push(() -> {}, defaults().meta("tenant", "acme"));
    JobHandle dead = queue.push(new Failing(), defaults());
    JobHandle found = queue.find(dead.id()).orElseThrow();
    for (int i = 0; i < KEPT; i++) {
      queue.push(() -> {}, defaults());
      queue.push(new Failing());
    }
    queue.close();

    assertThat(queue.find(succeeded.id())).isEmpty();
    assertThat(queue.admin().why(dead.id())).contains("pruned");
    assertThat(queue.admin().retry(dead.id())).isFalse();
    assertThat(succeeded.await(Duration.ofMinutes(1))).isEqualTo(JobState.SUCCEEDED);
    assertThat(succeeded.info().meta()).containsEntry("tenant", "acme");
    assertThat(succeeded.cancel()).isFalse();
    assertThat(found.state()).isEqualTo(JobState.DEAD);
    assertThat(dead.info().errors())
        .extracting(FailedAttempt::message)
        .containsExactly("out of stamps");
  }

  @Test
  void aDeadJobKeepsItsLastHundredErrorsAndTenStackTraces() {
    Queue queue = fixture.queue();
    JobHandle job =
        queue.push(new BackingOff(Duration.ZERO, new Failing()), defaults().maxAttempts(120));

    awaitState(job, JobState.DEAD);

    assertThat(job.info().errors())
        .extracting(FailedAttempt::attempt)
        .isEqualTo(RunRecorder.upTo(121).subList(21, 121));
    assertThat(job.info().errors())
        .filteredOn(error -> !error.stackTrace().isEmpty())
        .extracting(FailedAttempt::attempt)
        .isEqualTo(RunRecorder.upTo(121).subList(111, 121));
    assertThat(fixture.failures).hasSize(120);
  }
}
