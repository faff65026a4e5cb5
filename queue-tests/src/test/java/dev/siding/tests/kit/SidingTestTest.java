package dev.siding.tests.kit;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import dev.siding.test.SidingTest;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

@SidingTest
class SidingTestTest {
  private static final Set<Queue> USED = ConcurrentHashMap.newKeySet();

  private final Queue sharedAtConstruction = Queues.shared();
  private final Queue constructed;
  private final AtomicInteger runs = new AtomicInteger();

  SidingTestTest(Queue queue) {
    constructed = queue;
  }

  @BeforeEach
  void eachTestHasAFreshQueue(Queue queue) {
    assertThat(USED.add(queue)).isTrue();
  }

  @BeforeEach
  @AfterEach
  void everyoneHasTheSameQueue(Queue queue) {
    assertThat(List.of(sharedAtConstruction, constructed, Queues.shared())).containsOnly(queue);
  }

  @RepeatedTest(2)
  void jobsPushedToTheSharedQueueWaitForTheTest(TestQueue queue) {
    Queues.shared().push(runs::incrementAndGet);
    assertThat(runs).hasValue(0);

    queue.drain();

    assertThat(runs).hasValue(1);
  }

  @Test
  void theQueueIsATestQueueUnlessSomeoneAsksOtherwise() {
    assertThat(constructed).isInstanceOf(TestQueue.class);
  }

  @Test
  void aTestThatAsksForAnInlineQueueDecidesForItsConstructor(InlineQueue queue) {
    assertThat(constructed).isSameAs(queue);
  }

  @Test
  @SidingTest(retryFailures = true, start = "2030-01-01T00:00:00Z")
  void theAnnotationSetsTheClockAndLetsFailuresRetry(TestQueue queue) {
    JobHandle handle =
        queue.push(() -> checkState(runs.incrementAndGet() > 1), JobOptions.defaults());

    queue.advance(Duration.ofDays(1));

    assertThat(handle.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(queue.now()).isEqualTo("2030-01-02T00:00:00Z");
  }

  private int runsOfOneJob(TestQueue queue) {
    queue.push(runs::incrementAndGet);
    queue.drain();
    return runs.get();
  }

  @Nested
  @SidingTest(runEachJobTwice = true)
  class Twice {
    @Test
    void eachJobRunsTwice(TestQueue queue) {
      assertThat(runsOfOneJob(queue)).isEqualTo(2);
    }

    @Test
    @SidingTest
    void theNearestAnnotationCounts(TestQueue queue) {
      assertThat(runsOfOneJob(queue)).isEqualTo(1);
    }

    @Nested
    class Deeper {
      @Test
      void theModeReachesNestedClasses(TestQueue queue) {
        assertThat(runsOfOneJob(queue)).isEqualTo(2);
      }
    }
  }

  @Nested
  class InlineBySetUp {
    @BeforeEach
    void push(InlineQueue queue) {
      queue.push(runs::incrementAndGet);
    }

    @Test
    void aSetUpMethodDecidesTheKindOfQueue() {
      assertThat(runs).hasValue(1);
    }
  }
}
