package dev.siding.internal.worker;

import dev.siding.Job;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A {@code ThreadedConsumer} as a backend uses it. Each method is that class's of the same name.
 */
public interface BackendConsumer {
  /** Makes the consumer, with no workers yet. */
  interface Factory {
    BackendConsumer create(
        BackendContext context,
        ExecutionConfig config,
        ShutdownSteps steps,
        @Nullable Duration timeout);
  }

  WorkerGroup addGroup(int size);

  void startWorkers(WorkerGroup group);

  void addWorker(WorkerGroup group, Job first);

  void installHook(Settings settings);

  boolean isIdle();

  void close();

  void awaitClose();
}
