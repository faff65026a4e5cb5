package dev.siding.internal.threaded;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.admin.JobFilter;
import dev.siding.spi.BackendContext;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WallClockTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration HOUR = Duration.ofHours(1);

  private volatile Duration jump = Duration.ZERO;
  private final InstantSource wall = () -> Instant.now().plus(jump);
  private final Queue queue = ThreadedQueue.start(BackendContext.plain(failure -> {}), wall);

  @AfterEach
  void close() {
    queue.close();
  }

  @Test
  void aJumpForwardRunsAJobPushedForATimeButNotOnePushedWithADelay() {
    JobHandle delayed = push(defaults().delay(HOUR));
    JobHandle timed = push(defaults().at(wall.instant().plus(HOUR)));
    JobHandle timedLater = push(defaults().at(wall.instant().plus(Duration.ofHours(3))));

    jump = Duration.ofHours(2);

    assertThat(timed.await(PATIENCE)).isEqualTo(JobState.SUCCEEDED);
    assertThat(delayed.state()).isEqualTo(JobState.SCHEDULED);
    assertThat(timedLater.state()).isEqualTo(JobState.SCHEDULED);
  }

  @Test
  void aJumpBackHoldsAJobPushedForATimeButNotOnePushedWithADelay() {
    Instant time = wall.instant().plus(HOUR);
    JobHandle timed = push(defaults().at(time));
    JobHandle delayed = push(defaults().delay(Duration.ofHours(2)));
    JobHandle soon = push(defaults().delay(Duration.ofMillis(200)));

    jump = Duration.ofHours(-5);

    assertThat(soon.await(PATIENCE)).isEqualTo(JobState.SUCCEEDED);
    assertThat(queue.admin().list(JobFilter.in(JobState.SCHEDULED)).jobs())
        .extracting(JobInfo::id)
        .containsExactly(delayed.id(), timed.id());
    assertThat(timed.info().dueAt()).isBetween(time, time.plusMillis(1));
  }

  @Test
  void aTimeGivenAfterAJumpIsReadOnTheNewClock() {
    jump = Duration.ofHours(-2);

    assertThat(push(defaults().at(wall.instant().plus(HOUR))).state())
        .isEqualTo(JobState.SCHEDULED);
  }

  private JobHandle push(JobOptions options) {
    return queue.push(() -> {}, options);
  }
}
