package dev.siding.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;

import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import dev.siding.internal.bootstrap.SharedQueue;
import dev.siding.test.SidingTest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** What {@link SidingTest} does around a test, seen from outside it. */
class SidingTestLifecycleTest {
  private static final List<Queue> SEEN = new CopyOnWriteArrayList<>();

  private Queue earlier;

  @BeforeEach
  void startWithNoSharedQueue() {
    SEEN.clear();
    earlier = SharedQueue.swap(null);
  }

  @AfterEach
  void putItBack() {
    SharedQueue.swap(earlier);
  }

  @SidingTest
  static class Plain {
    @RepeatedTest(10)
    void hasTheSharedQueueToItself(TestQueue queue) {
      SEEN.add(queue);
      for (int pushed = 1; pushed <= 5; pushed++) {
        CompletableFuture.runAsync(
                () -> Queues.shared().push(() -> {}), task -> new Thread(task).start())
            .join();
        assertThat(queue.jobs()).hasSize(pushed);
      }
    }
  }

  static class Inheriting extends Plain {}

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class OneInstance extends Plain {}

  static class OnAMethod {
    @RepeatedTest(10)
    @SidingTest
    void hasTheSharedQueueToItself(TestQueue queue) {
      new Plain().hasTheSharedQueueToItself(queue);
    }
  }

  static class BrokenConstructor extends Plain {
    BrokenConstructor() {
      throw new IllegalStateException("broken");
    }
  }

  static class TooEarly extends Plain {
    @BeforeAll
    static void prepare(Queue queue) {
      SEEN.add(queue);
    }
  }

  static class BothKinds extends Plain {
    BothKinds(InlineQueue queue) {
      SEEN.add(queue);
    }
  }

  @SidingTest(start = "tomorrow")
  static class BadStart extends Plain {}

  @SidingTest(runEachJobTwice = true)
  static class InlineTwice {
    @Test
    void isRefused(InlineQueue queue) {
      SEEN.add(queue);
    }
  }

  @Test
  void noSharedQueueIsLoadedOrLeftBehind() {
    assertThat(failures(Plain.class)).isEmpty();

    assertThat(SharedQueue.swap(null)).isNull();
    assertThatThrownBy(() -> SEEN.get(0).push(() -> {})).isInstanceOf(PushException.class);
  }

  @Test
  void theEarlierSharedQueueComesBackEvenIfAConstructorThrows() {
    Queue production = mock();
    Queues.setShared(production);

    assertThat(failures(BrokenConstructor.class)).containsOnly("broken");

    assertThat(Queues.shared()).isSameAs(production);
    verifyNoInteractions(production);
  }

  @Test
  void parallelTestsNeverSeeEachOthersQueue() {
    String parallel = "junit.jupiter.execution.parallel.";
    Events events =
        EngineTestKit.engine("junit-jupiter")
            .configurationParameter(parallel + "enabled", "true")
            .configurationParameter(parallel + "mode.default", "concurrent")
            .configurationParameter(parallel + "config.strategy", "fixed")
            .configurationParameter(parallel + "config.fixed.parallelism", "4")
            .selectors(
                selectClass(Plain.class),
                selectClass(Inheriting.class),
                selectClass(OneInstance.class),
                selectClass(OnAMethod.class))
            .execute()
            .allEvents();

    assertThat(Samples.failures(events)).isEmpty();
    assertThat(SEEN).hasSize(40).doesNotHaveDuplicates();
    assertThat(SharedQueue.swap(null)).isNull();
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of(TooEarly.class, "prepare serves many tests"),
        Arguments.of(BothKinds.class, "asks for a TestQueue and an InlineQueue"),
        Arguments.of(BadStart.class, "start is \"tomorrow\""),
        Arguments.of(InlineTwice.class, "need a TestQueue"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsExplained(Class<?> sample, String explanation) {
    assertThat(failures(sample)).isNotEmpty().allMatch(message -> message.contains(explanation));
    assertThat(SEEN).isEmpty();
  }

  private static List<String> failures(Class<?> sample) {
    return Samples.failures(Samples.run(selectClass(sample)));
  }
}
