package dev.siding.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;
import static org.mockito.Mockito.mock;

import com.google.common.collect.Iterables;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.inline.InlineQueue;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The contract fails a backend that is wrong in ways that its author could overlook. */
class FaultyBackendTest {
  public static class IgnoresOptions extends PushOnlyContractTest.NewestFirst {
    @Override
    public JobHandle push(Job job, JobOptions options) {
      push(job);
      return mock();
    }
  }

  public static class RefusesVaguely extends PushOnlyContractTest.NewestFirst {
    @Override
    public JobHandle push(Job job, JobOptions options) {
      throw new UnsupportedOperationException("No.");
    }
  }

  public static class RefusesTooLate implements Queue {
    @Override
    public void push(Job job) {
      new InlineQueue().push(job);
    }

    @Override
    public JobHandle push(Job job, JobOptions options) {
      push(job);
      throw new UnsupportedOperationException(options.toString());
    }
  }

  static class Ignoring extends BackendContract {
    Ignoring() {
      super(IgnoresOptions.class.getName(), Set.of());
    }
  }

  static class Vague extends BackendContract {
    Vague() {
      super(RefusesVaguely.class.getName(), Set.of());
    }
  }

  static class Late extends BackendContract {
    Late() {
      super(RefusesTooLate.class.getName(), Set.of());
    }
  }

  /** Starts with a job that no case pushed, which only the invariants can notice. */
  static class ListsUnknownJobs extends TestQueueContractTest {
    @Override
    protected Queue open(Queues.Builder builder, Properties settings) {
      Queue queue = super.open(builder, settings);
      queue.push(() -> {});
      return queue;
    }
  }

  @Test
  void anIgnoredOptionFails() {
    assertThat(failureOf(Ignoring.class)).contains("must refuse queue");
  }

  @Test
  void aRefusalWithoutTheNameFails() {
    assertThat(failureOf(Vague.class)).contains("must name queue, but says: No.");
  }

  @Test
  void aRefusalThatTakesTheJobFails() {
    assertThat(failureOf(Late.class)).contains("A refused job ran.");
  }

  @Test
  void theInvariantsAreCheckedAfterACaseThatPasses() {
    assertThat(failureOf(ListsUnknownJobs.class)).contains("Some listed jobs were never pushed.");
  }

  private static String failureOf(Class<?> contract) {
    return Iterables.getOnlyElement(
        Samples.failures(
            Samples.run(
                selectMethod(contract, "aJobOnANamedQueueRuns", "dev.siding.test.Scenario"))));
  }
}
