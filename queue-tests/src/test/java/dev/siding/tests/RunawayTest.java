package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.QueueException;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that comes back for ever must fail a test, not hang it. */
class RunawayTest {
  private record Countdown(int left) implements Job {
    @Override
    public void run() {
      if (left != 0) {
        JobContext.current().queue().push(new Countdown(left - 1));
      }
    }
  }

  private static final Job ENDLESS = new Countdown(-1);
  private static final Job RESTLESS = () -> JobContext.current().snooze(Duration.ZERO);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobThatPushesItselfEndsTheDrainNamingIt(boolean retrying) {
    TestQueue queue = retrying ? new TestQueue().retryFailures() : new TestQueue();
    queue.push(ENDLESS);

    assertThatThrownBy(queue::drain)
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("for ever", "Countdown");
  }

  @Test
  void aJobThatAlwaysSnoozesForNoTimeEndsTheDrain() {
    TestQueue queue = new TestQueue();
    queue.push(RESTLESS);

    assertThatThrownBy(queue::drain).hasMessageContaining("for ever");
  }

  @Test
  void aGreatManyJobsAndALongChainAreNoRunaway() {
    TestQueue queue = new TestQueue();
    queue.pushAll(Collections.nCopies(200_001, new Countdown(0)));
    queue.push(new Countdown(9_999));

    queue.drain();

    assertThat(queue.admin().count(JobState.SUCCEEDED)).isEqualTo(210_001);
  }

  @Test
  void aJobThatPushesItselfEndsAnInlineRunNamingItAndTheQueueStillWorks() {
    InlineQueue queue = new InlineQueue();

    assertThatThrownBy(() -> queue.push(ENDLESS))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("never ends", "Countdown");

    assertThat(queue.push(new Countdown(199), defaults()).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(queue.admin().count(JobState.RUNNING)).isZero();
  }

  @Test
  void aJobThatAlwaysSnoozesEndsAnInlineRun() {
    assertThatThrownBy(() -> new InlineQueue().push(RESTLESS))
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("snoozed", "TestQueue");
  }
}
