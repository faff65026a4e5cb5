package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.PushException;
import dev.siding.Queue;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FullQueueTest {
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();
  private BlockingJob worker;

  /** Its one worker is busy, and jobs 0 and 1 use all its capacity. */
  private Queue fullQueue(String pushTimeout) {
    Queue queue = fixture.queue("workers=1", "capacity=2", "push-timeout=" + pushTimeout);
    worker = fixture.occupy(queue);
    queue.pushAll(recorder.jobs(2));
    return queue;
  }

  private List<Integer> drain(Queue queue) {
    worker.release();
    queue.close();
    return recorder.ran();
  }

  @ParameterizedTest
  @CsvSource({"20ms, 20ms", "PT0.02S, 20ms", "0s, 0s"})
  void aPushThatTimesOutOnAFullQueueIsRefusedNamingTheSettings(String timeout, String shown) {
    Queue queue = fullQueue(timeout);
    assertThatThrownBy(() -> queue.push(recorder.job(2)))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("siding.capacity is 2", "within " + shown, "siding.push-timeout");
    assertThatThrownBy(() -> queue.submit(() -> 1)).isInstanceOf(PushException.class);
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @Test
  void aPushWaitsForCapacity() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(recorder.job(2)));
    worker.release();
    pusher.finish();
    assertThat(drain(queue)).containsExactly(0, 1, 2);
  }

  @Test
  void aWaitingPushCanBeInterrupted() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(recorder.job(2)));
    pusher.thread().interrupt();
    assertThat(pusher.error())
        .isInstanceOf(PushException.class)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @Test
  void aWaitingPushIsRefusedAsSoonAsClosingBegins() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(recorder.job(2)));
    Background.blockedIn(queue::close);
    assertThat(pusher.error()).isInstanceOf(PushException.class).hasMessageContaining("closed");
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 200})
  void aListLongerThanTheQueueFeedsInAsCapacityIsFreed(int capacity) {
    Queue queue = fixture.queue("workers=1", "capacity=" + capacity, "push-timeout=1h");
    queue.pushAll(recorder.jobs(500));
    queue.close();
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(500));
  }

  @Test
  void aListThatTimesOutSaysHowManyItTookAndJustThoseRun() {
    Queue queue = fixture.queue("workers=1", "capacity=5", "push-timeout=10ms");
    worker = fixture.occupy(queue);
    assertThatThrownBy(() -> queue.pushAll(recorder.jobs(20)))
        .hasMessageContaining("first 5 jobs")
        .isInstanceOfSatisfying(
            PushException.class, refusal -> assertThat(refusal.taken()).isEqualTo(5));
    assertThat(drain(queue)).isEqualTo(RunRecorder.upTo(5));
  }

  @Test
  void jobsThatPushJobsIntoAFullQueueDoNotHang() {
    Queue queue = fixture.queue("workers=2", "capacity=1", "push-timeout=1h");
    for (int i = 0; i < 10; i++) {
      queue.push(
          () -> {
            recorder.jobs(10).forEach(queue::push);
            queue.pushAll(recorder.jobs(10));
            queue.submit(() -> 1).get();
          });
    }
    Background.start(queue::close).finish();
    assertThat(recorder.ran()).hasSize(200);
    assertThat(fixture.failures).isEmpty();
  }
}
