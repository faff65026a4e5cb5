package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static dev.siding.tests.Waiting.awaitState;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobFailure.Next;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThreadedTimeoutTest {
  private static final JobOptions BRIEF = defaults().timeout(Duration.ofMillis(50));

  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  @Test
  void aHungJobIsInterruptedAtItsTimeoutAndItsWorkerGoesOn() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob hung = fixture.blockingJob();
    JobHandle handle = queue.push(hung, BRIEF);

    awaitState(queue.push(() -> {}, defaults()), JobState.SUCCEEDED);

    assertThat(hung.wasInterrupted()).isTrue();
    assertThat(handle.state()).isEqualTo(JobState.DEAD);
    assertThat(fixture.onlyFailure().error())
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("50ms")
        .hasCauseInstanceOf(InterruptedException.class);
  }

  @Test
  void aJobThatIgnoresItsTimeoutIsReportedWithItsStackAndNeverRunsBesideItself() {
    Queue queue = fixture.queue("workers=3");
    BlockingJob blocker = fixture.blockingJob();
    AtomicInteger starts = new AtomicInteger();
    Job stubborn =
        new BackingOff(
            Duration.ZERO,
            () -> {
              starts.incrementAndGet();
              blocker.runIgnoringInterrupts();
            });
    JobHandle handle = queue.push(stubborn, BRIEF.maxAttempts(5));

    until(() -> !fixture.failures.isEmpty());

    assertThat(fixture.onlyFailure().next()).isEqualTo(Next.STILL_RUNNING);
    assertThat(fixture.onlyFailure().error().getStackTrace())
        .extracting(StackTraceElement::getMethodName)
        .contains("runIgnoringInterrupts");
    assertThat(queue.admin().retry(handle.id())).isFalse();
    assertThat(handle.state()).isEqualTo(JobState.RUNNING);
    assertThat(starts).hasValue(1);

    blocker.release();

    awaitState(handle, JobState.SUCCEEDED);
    assertThat(handle.info().errors().get(0).type()).isEqualTo(TimeoutException.class.getName());
  }

  @Test
  void aCancelledJobThatIgnoresItsInterruptStaysRunningUntilItReturns() {
    Queue queue = fixture.queue();
    BlockingJob blocker = fixture.blockingJob();
    JobHandle handle = queue.push(blocker::runIgnoringInterrupts, defaults());
    blocker.awaitStarts(1);

    assertThat(handle.cancel()).isTrue();

    assertThat(handle.state()).isEqualTo(JobState.RUNNING);
    assertThat(queue.admin().why(handle.id())).contains("was cancelled, and is still running");
    blocker.release();
    awaitState(handle, JobState.CANCELLED);
  }
}
