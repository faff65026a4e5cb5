package dev.siding.tests.kit;

import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.test.QueueContract;
import java.util.Properties;
import java.util.Set;

/** The contract, on the backend that {@code siding.backend} names. */
abstract class BackendContract extends QueueContract {
  private final String backend;
  private final Set<Feature> features;

  BackendContract(String backend, Set<Feature> features) {
    this.backend = backend;
    this.features = features;
  }

  @Override
  protected Queue open(Queues.Builder builder, Properties settings) {
    settings.setProperty("siding.backend", backend);
    return builder.properties(settings).build();
  }

  @Override
  protected Set<Feature> features() {
    return features;
  }
}
