package dev.siding.threaded;

import dev.siding.Job;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.worker.BackendConsumer;
import dev.siding.internal.worker.ShutdownSteps;
import dev.siding.internal.worker.WorkerGroup;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives backends their {@link ThreadedConsumer}. They find it through ServiceLoader, so that the
 * consumer's public methods can be just those for users.
 */
final class ConsumerFactory {
  private ConsumerFactory() {}

  /** ServiceLoader needs a public class. Nested in this one, it stays out of users' sight. */
  public static final class Service implements BackendConsumer.Factory {
    @Override
    public BackendConsumer create(
        BackendContext context,
        ExecutionConfig config,
        ShutdownSteps steps,
        @Nullable Duration timeout) {
      return new Adapter(new ThreadedConsumer(context, config, steps, timeout));
    }
  }

  private record Adapter(ThreadedConsumer consumer) implements BackendConsumer {
    @Override
    public WorkerGroup addGroup(int size) {
      return consumer.addGroup(size);
    }

    @Override
    public void startWorkers(WorkerGroup group) {
      consumer.startWorkers(group);
    }

    @Override
    public void addWorker(WorkerGroup group, Job first) {
      consumer.addWorker(group, first);
    }

    @Override
    public void installHook(Settings settings) {
      consumer.installHook(settings);
    }

    @Override
    public boolean isIdle() {
      return consumer.isIdle();
    }

    @Override
    public void close() {
      consumer.close();
    }

    @Override
    public void awaitClose() {
      consumer.awaitClose();
    }
  }
}
