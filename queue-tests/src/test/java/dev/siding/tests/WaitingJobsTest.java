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

  @RegisterExtension final Rig rig = new Rig();
  private final Tally tally = new Tally();

  @Test
  void scheduledJobsTakeRoomUntilTheyAreCancelledDeletedOrRun() {
    Queue queue = rig.queue("capacity=3", "push-timeout=0s");
    List<JobHandle> later = tally.jobs(3).stream().map(job -> queue.push(job, LATER)).toList();
    assertFull(queue);

    later.get(0).cancel();
    queue.admin().delete(later.get(1).id());
    queue.admin().retry(later.get(2).id());
    awaitState(later.get(2), JobState.SUCCEEDED);

    tally.jobs(3).forEach(job -> queue.push(job, LATER));
    assertFull(queue);
  }

  @Test
  void aCancelLetsInAPushThatWaitsForRoom() {
    Queue queue = rig.queue("capacity=1", "push-timeout=1m");
    JobHandle later = queue.push(tally.job(0), LATER);
    Background push = Background.blockedIn(() -> queue.push(tally.job(1)));

    later.cancel();

    push.finish();
    tally.awaitRuns(1);
    assertThat(tally.ran()).containsExactly(1);
  }

  @Test
  void aRetryIsKeptEvenWhenTheQueueIsFullAndTakesRoom() {
    Queue queue = rig.queue("capacity=1", "push-timeout=0s", "max-attempts=2");
    Gate gate = rig.gate();
    JobHandle failing = queue.push(failsAfter(gate), defaults());
    gate.awaitArrivals(1);
    JobHandle later = queue.push(tally.job(0), LATER);

    gate.open();
    awaitState(failing, JobState.SCHEDULED);
    later.cancel();

    assertFull(queue);
  }

  private void assertFull(Queue queue) {
    assertThatThrownBy(() -> queue.push(tally.job(-1))).hasMessageContaining("is full");
    assertThatThrownBy(() -> queue.push(tally.job(-1), LATER)).hasMessageContaining("is full");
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
    Queue queue = rig.queue("max-attempts=10");
    JobHandle hopeless = queue.push(failsAfter(tally.job(0)), defaults());
    JobHandle mending =
        queue.push(
            new BackingOff(HOUR, () -> checkState(JobContext.current().attempt() > 1)), defaults());
    awaitState(hopeless, JobState.SCHEDULED);
    awaitState(mending, JobState.SCHEDULED);

    queue.close();

    assertThat(mending.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(hopeless.state()).isEqualTo(JobState.DEAD);
    assertThat(tally.ran()).hasSize(2);
    assertThat(rig.failures)
        .extracting(JobFailure::next)
        .containsExactly(Next.RETRY, Next.RETRY, Next.DEAD);
  }

  @Test
  void aPlainJobThatFirstFailsDuringTheCloseGetsOneMoreAttempt() {
    Queue queue = rig.queue("max-attempts=10");
    Gate gate = rig.gate();
    queue.push(failsAfter(gate));
    Background close = Background.blockedIn(queue::close);

    gate.open();
    close.finish();

    assertThat(rig.failures)
        .extracting(JobFailure::attempt, JobFailure::next)
        .containsExactly(tuple(1, Next.RETRY), tuple(2, Next.DEAD));
  }

  @Test
  void closingReportsDelayedSnoozedAndPausedJobsAndRunsTheRest() {
    Queue queue = rig.queue();
    Job delayed = tally.job(1);
    Job timed = tally.job(2);
    Job paused = tally.job(3);
    Job snoozing = () -> JobContext.current().snooze(HOUR);
    awaitState(queue.push(snoozing, defaults()), JobState.SCHEDULED);
    JobHandle handle = queue.push(delayed, LATER);
    queue.push(timed, defaults().at(Instant.now().plus(HOUR)));
    queue.admin().pause("default");
    queue.push(paused);
    queue.push(tally.job(0), defaults().queue("mail"));

    queue.close();

    assertThat(tally.ran()).containsExactly(0);
    assertThat(rig.notRun()).containsExactly(snoozing, delayed, timed, paused);
    assertThat(handle.state()).isEqualTo(JobState.CANCELLED);
  }

  @Test
  void aJobThatSeesTheCloseAndSnoozesIsReportedInsteadOfHoldingItUp() {
    Queue queue = rig.queue();
    Job longJob =
        () -> {
          until(JobContext.current()::closing);
          JobContext.current().snooze(Duration.ZERO);
        };
    queue.push(longJob);

    Background.start(queue::close).finish();

    assertThat(rig.notRun()).containsExactly(longJob);
  }

  @Test
  void aRetryOnAPausedQueueIsReportedAsNotRun() {
    Queue queue = rig.queue("max-attempts=2");
    Job failing = failsAfter(tally.job(0));
    awaitState(queue.push(failing, defaults()), JobState.SCHEDULED);
    queue.admin().pause("default");

    Background.start(queue::close).finish();

    assertThat(tally.ran()).hasSize(1);
    assertThat(rig.notRun()).containsExactly(failing);
  }
}
