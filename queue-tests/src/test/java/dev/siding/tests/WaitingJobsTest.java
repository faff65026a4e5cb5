package dev.siding.tests;

import static com.google.common.base.Preconditions.checkState;
import static dev.siding.JobOptions.defaults;
import static dev.siding.tests.Waiting.awaitState;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What jobs that cannot run yet mean for the threaded backend's capacity and its closing. */
class WaitingJobsTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final JobOptions LATER = defaults().delay(HOUR);

  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();

  @Test
  void scheduledJobsUseCapacityUntilTheyAreCancelledDeletedOrRun() {
    Queue queue = fixture.queue("capacity=3", "push-timeout=0s");
    List<JobHandle> later = recorder.jobs(3).stream().map(job -> queue.push(job, LATER)).toList();
    assertFull(queue);

    later.get(0).cancel();
    queue.admin().delete(later.get(1).id());
    queue.admin().retry(later.get(2).id());
    awaitState(later.get(2), JobState.SUCCEEDED);

    recorder.jobs(3).forEach(job -> queue.push(job, LATER));
    assertFull(queue);
  }

  @Test
  void aCancelLetsInAPushThatWaitsForCapacity() {
    Queue queue = fixture.queue("capacity=1", "push-timeout=1m");
    JobHandle later = queue.push(recorder.job(0), LATER);
    Background push = Background.blockedIn(() -> queue.push(recorder.job(1)));

    later.cancel();

    push.finish();
    recorder.awaitRuns(1);
    assertThat(recorder.ran()).containsExactly(1);
  }

  @Test
  void aRetryIsKeptEvenWhenTheQueueIsFullAndUsesCapacity() {
    Queue queue = fixture.queue("capacity=1", "push-timeout=0s", "max-attempts=2");
    BlockingJob blocker = fixture.blockingJob();
    JobHandle failing = queue.push(failsAfter(blocker), defaults());
    blocker.awaitStarts(1);
    JobHandle later = queue.push(recorder.job(0), LATER);

    blocker.release();
    awaitState(failing, JobState.SCHEDULED);
    later.cancel();

    assertFull(queue);
  }

  private void assertFull(Queue queue) {
    assertThatThrownBy(() -> queue.push(recorder.job(-1))).hasMessageContaining("is full");
    assertThatThrownBy(() -> queue.push(recorder.job(-1), LATER)).hasMessageContaining("is full");
  }

  private static Job failsAfter(Job first) {
    return new BackingOff(
        HOUR,
        () -> {
          first.run();
          new Failing().run();
        });
  }

  @Test
  void closingGivesEachJobThatWaitsForARetryOneLastAttempt() {
    Queue queue = fixture.queue("max-attempts=10");
    JobHandle hopeless = queue.push(failsAfter(recorder.job(0)), defaults());
    JobHandle mending =
        queue.push(
            new BackingOff(HOUR, () -> checkState(JobContext.current().attempt() > 1)), defaults());
    awaitState(hopeless, JobState.SCHEDULED);
    awaitState(mending, JobState.SCHEDULED);

    queue.close();

    assertThat(mending.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(hopeless.state()).isEqualTo(JobState.DEAD);
    assertThat(recorder.ran()).hasSize(2);
    assertThat(fixture.failures)
        .extracting(JobFailure::next)
        .containsExactly(Next.RETRY, Next.RETRY, Next.DEAD);
  }

  @Test
  void aPlainJobThatFirstFailsDuringTheCloseGetsOneMoreAttempt() {
    Queue queue = fixture.queue("max-attempts=10");
    BlockingJob blocker = fixture.blockingJob();
    queue.push(failsAfter(blocker));
    Background close = Background.blockedIn(queue::close);

    blocker.release();
    close.finish();

    assertThat(fixture.failures)
        .extracting(JobFailure::attempt, JobFailure::next)
        .containsExactly(tuple(1, Next.RETRY), tuple(2, Next.DEAD));
  }

  @Test
  void closingReportsDelayedSnoozedAndPausedJobsAndRunsTheRest() {
    Queue queue = fixture.queue();
    Job delayed = recorder.job(1);
    Job timed = recorder.job(2);
    Job paused = recorder.job(3);
    Job snoozing = () -> JobContext.current().snooze(HOUR);
    awaitState(queue.push(snoozing, defaults()), JobState.SCHEDULED);
    JobHandle handle = queue.push(delayed, LATER);
    queue.push(timed, defaults().at(Instant.now().plus(HOUR)));
    queue.admin().pause("default");
    queue.push(paused);
    queue.push(recorder.job(0), defaults().queue("mail"));

    queue.close();

    assertThat(recorder.ran()).containsExactly(0);
    assertThat(fixture.notRun()).containsExactly(snoozing, delayed, timed, paused);
    assertThat(handle.state()).isEqualTo(JobState.CANCELLED);
  }

  @Test
  void aJobThatSeesTheCloseAndSnoozesIsReportedInsteadOfHoldingItUp() {
    Queue queue = fixture.queue();
    Job longJob =
        () -> {
          until(JobContext.current()::closing);
          JobContext.current().snooze(Duration.ZERO);
        };
    queue.push(longJob);

    Background.start(queue::close).finish();

    assertThat(fixture.notRun()).containsExactly(longJob);
  }

  @Test
  void aRetryOnAPausedQueueIsReportedAsNotRun() {
    Queue queue = fixture.queue("max-attempts=2");
    Job failing = failsAfter(recorder.job(0));
    awaitState(queue.push(failing, defaults()), JobState.SCHEDULED);
    queue.admin().pause("default");

    Background.start(queue::close).finish();

    assertThat(recorder.ran()).hasSize(1);
    assertThat(fixture.notRun()).containsExactly(failing);
  }
}
