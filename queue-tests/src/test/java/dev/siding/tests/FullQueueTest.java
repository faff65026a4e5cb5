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
  @RegisterExtension final Rig rig = new Rig();
  private final Tally tally = new Tally();
  private Gate worker;

  /** Its one worker is busy, and jobs 0 and 1 take up all its room. */
  private Queue fullQueue(String pushTimeout) {
    Queue queue = rig.queue("workers=1", "capacity=2", "push-timeout=" + pushTimeout);
    worker = rig.occupy(queue);
    queue.pushAll(tally.jobs(2));
    return queue;
  }

  private List<Integer> drain(Queue queue) {
    worker.open();
    queue.close();
    return tally.ran();
  }

  @ParameterizedTest
  @CsvSource({"20ms, 20ms", "PT0.02S, 20ms", "0s, 0s"})
  void aPushThatFindsNoRoomInTimeIsRefusedNamingTheSettings(String timeout, String shown) {
    Queue queue = fullQueue(timeout);
    assertThatThrownBy(() -> queue.push(tally.job(2)))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("siding.capacity is 2", "within " + shown, "siding.push-timeout");
    assertThatThrownBy(() -> queue.submit(() -> 1)).isInstanceOf(PushException.class);
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @Test
  void aPushWaitsForRoom() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(tally.job(2)));
    worker.open();
    pusher.finish();
    assertThat(drain(queue)).containsExactly(0, 1, 2);
  }

  @Test
  void aWaitingPushCanBeInterrupted() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(tally.job(2)));
    pusher.thread().interrupt();
    assertThat(pusher.error())
        .isInstanceOf(PushException.class)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @Test
  void aWaitingPushIsRefusedAsSoonAsClosingBegins() {
    Queue queue = fullQueue("1h");
    Background pusher = Background.blockedIn(() -> queue.push(tally.job(2)));
    Background.blockedIn(queue::close);
    assertThat(pusher.error()).isInstanceOf(PushException.class).hasMessageContaining("closed");
    assertThat(drain(queue)).containsExactly(0, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 200})
  void aListLongerThanTheQueueFeedsInAsRoomAppears(int capacity) {
    Queue queue = rig.queue("workers=1", "capacity=" + capacity, "push-timeout=1h");
    queue.pushAll(tally.jobs(500));
    queue.close();
    assertThat(tally.ran()).isEqualTo(Tally.upTo(500));
  }

  @Test
  void aListThatTimesOutSaysHowManyItTookAndJustThoseRun() {
    Queue queue = rig.queue("workers=1", "capacity=5", "push-timeout=10ms");
    worker = rig.occupy(queue);
    assertThatThrownBy(() -> queue.pushAll(tally.jobs(20)))
        .hasMessageContaining("first 5 jobs")
        .isInstanceOfSatisfying(
            PushException.class, refusal -> assertThat(refusal.taken()).isEqualTo(5));
    assertThat(drain(queue)).isEqualTo(Tally.upTo(5));
  }

  @Test
  void jobsThatPushJobsIntoAFullQueueDoNotHang() {
    Queue queue = rig.queue("workers=2", "capacity=1", "push-timeout=1h");
    for (int i = 0; i < 10; i++) {
      queue.push(
          () -> {
            tally.jobs(10).forEach(queue::push);
            queue.pushAll(tally.jobs(10));
            queue.submit(() -> 1).get();
          });
    }
    Background.start(queue::close).finish();
    assertThat(tally.ran()).hasSize(200);
    assertThat(rig.failures).isEmpty();
  }
}
