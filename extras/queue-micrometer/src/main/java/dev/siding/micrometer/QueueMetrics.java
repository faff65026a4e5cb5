package dev.siding.micrometer;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.siding.JobListener;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * A queue's meters, by named queue and job type: this process's pushes, attempts, run time and
 * waiting time, and the store's depth and oldest ready job.
 */
public final class QueueMetrics implements MeterBinder, AutoCloseable {
  private static final String REFUSAL = "QueueMetrics needs one of Siding's own backends. ";

  private record Binding(JobMeters meters, StoreGauges gauges) {}

  private final QueueAdmin admin;
  private final Tags tags;
  private final Labels labels = new Labels();
  private final BacklogPoller reader;
  private final Map<MeterRegistry, Binding> bindings = new HashMap<>();
  private boolean closed;

  /**
   * Measures nothing until it is bound to a registry.
   *
   * @throws UnsupportedOperationException if the queue's backend is not one of Siding's own
   */
  public QueueMetrics(Queue queue) {
    this(queue, Tags.empty());
  }

  /** With more tags on every meter, to tell apart two queues in one registry. */
  public QueueMetrics(Queue queue, Iterable<Tag> tags) {
    this(queue, tags, Duration.ofSeconds(5));
  }

  QueueMetrics(Queue queue, Iterable<Tag> tags, Duration period) {
    this.admin = adminOf(requireNonNull(queue, "queue"));
    this.tags = Tags.of(tags);
    this.reader = new BacklogPoller(admin, labels, period);
  }

  private static QueueAdmin adminOf(Queue queue) {
    try {
      QueueAdmin admin = queue.admin();
      // An admin that takes no listeners is refused now, before any gauge is registered.
      JobListener trial = new JobListener() {};
      admin.addListener(trial);
      admin.removeListener(trial);
      return admin;
    } catch (UnsupportedOperationException e) {
      throw new UnsupportedOperationException(REFUSAL + e.getMessage(), e);
    }
  }

  /** Starts measuring. Binding the same registry again changes nothing. */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    checkState(!closed, "These metrics are closed. Make a new QueueMetrics.");
    if (bindings.containsKey(requireNonNull(registry, "registry"))) {
      return;
    }
    Binding binding =
        new Binding(new JobMeters(registry, tags, labels), new StoreGauges(registry, tags, reader));
    // So that an empty store shows as zero, and not as no data.
    binding.gauges.show(labels.of(JobOptions.DEFAULT_QUEUE, Labels.OTHER));
    admin.addListener(binding.meters);
    bindings.put(registry, binding);
    if (bindings.size() == 1) {
      reader.start(this::show);
    }
  }

  private synchronized void show(Reading reading) {
    for (Binding binding : bindings.values()) {
      reading.depths().keySet().forEach(binding.gauges::show);
    }
  }

  /** Stops measuring and removes the gauges. Counts stay for a last export; the queue runs on. */
  @Override
  public synchronized void close() {
    closed = true;
    reader.stop();
    for (Binding binding : bindings.values()) {
      admin.removeListener(binding.meters);
      binding.gauges.remove();
    }
    bindings.clear();
  }
}
