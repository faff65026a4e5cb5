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

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aHungJobIsInterruptedAtItsTimeoutAndItsWorkerGoesOn() {
    Queue queue = rig.queue("workers=1");
    Gate hung = rig.gate();
    JobHandle handle = queue.push(hung, BRIEF);

    awaitState(queue.push(() -> {}, defaults()), JobState.SUCCEEDED);

    assertThat(hung.wasInterrupted()).isTrue();
    assertThat(handle.state()).isEqualTo(JobState.DEAD);
    assertThat(rig.onlyFailure().error())
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("50ms")
        .hasCauseInstanceOf(InterruptedException.class);
  }

  @Test
  void aJobThatIgnoresItsTimeoutIsReportedWithItsStackAndNeverRunsBesideItself() {
    Queue queue = rig.queue("workers=3");
    Gate gate = rig.gate();
    AtomicInteger starts = new AtomicInteger();
    Job stubborn =
        new BackingOff(
            Duration.ZERO,
            () -> {
              starts.incrementAndGet();
              gate.runIgnoringInterrupts();
            });
    JobHandle handle = queue.push(stubborn, BRIEF.maxAttempts(5));

    until(() -> !rig.failures.isEmpty());

    assertThat(rig.onlyFailure().next()).isEqualTo(Next.STILL_RUNNING);
    assertThat(rig.onlyFailure().error().getStackTrace())
        .extracting(StackTraceElement::getMethodName)
        .contains("runIgnoringInterrupts");
    assertThat(queue.admin().retry(handle.id())).isFalse();
    assertThat(handle.state()).isEqualTo(JobState.RUNNING);
    assertThat(starts).hasValue(1);

    gate.open();

    awaitState(handle, JobState.SUCCEEDED);
    assertThat(handle.info().errors().get(0).type()).isEqualTo(TimeoutException.class.getName());
  }

  @Test
  void aCancelledJobThatIgnoresItsInterruptStaysRunningUntilItReturns() {
    Queue queue = rig.queue();
    Gate gate = rig.gate();
    JobHandle handle = queue.push(gate::runIgnoringInterrupts, defaults());
    gate.awaitArrivals(1);

    assertThat(handle.cancel()).isTrue();

    assertThat(handle.state()).isEqualTo(JobState.RUNNING);
    assertThat(queue.admin().why(handle.id())).contains("was cancelled, and is still running");
    gate.open();
    awaitState(handle, JobState.CANCELLED);
  }
}
