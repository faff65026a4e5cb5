package dev.siding.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.store.Store;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadyQueuesTest {
  @ParameterizedTest
  @ValueSource(ints = {10, 200})
  void idleWorkersAreSharedAmongAllQueuesSinceAnyMayBeSlow(int workers) {
    Properties settings = new Properties();
    settings.setProperty("siding.workers", Integer.toString(workers));
    ReadyQueues readyQueues = new ReadyQueues(WorkerAllocation.of(SettingsSources.only(settings)));
    List.of("a", "b", "c", "d", "e").forEach(queue -> readyQueues.onJobAvailable(queue, Store.NOW));

    assertThat(readyQueues.shares(WorkerAllocation.SHARED, workers).values())
        .hasSize(5)
        .containsOnly(workers / 5);
  }
}
