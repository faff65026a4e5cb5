package dev.siding.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.internal.SettingsSources;
import dev.siding.internal.store.Store;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AgendaTest {
  @ParameterizedTest
  @ValueSource(ints = {10, 200})
  void idleWorkersAreSharedAmongAllQueuesSinceAnyMayBeSlow(int workers) {
    Properties settings = new Properties();
    settings.setProperty("siding.workers", Integer.toString(workers));
    Agenda agenda = new Agenda(Crews.of(SettingsSources.only(settings)));
    List.of("a", "b", "c", "d", "e").forEach(queue -> agenda.heard(queue, Store.NOW));

    assertThat(agenda.shares(Crews.SHARED, workers).values()).hasSize(5).containsOnly(workers / 5);
  }
}
