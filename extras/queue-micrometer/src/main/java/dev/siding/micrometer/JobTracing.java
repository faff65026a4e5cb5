package dev.siding.micrometer;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.PushInterceptor;
import dev.siding.RunInterceptor;
import dev.siding.micrometer.Labels.Label;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.MDC;

/**
 * Carries a trace from a push to the job's attempts, in any process: a producer span for the push,
 * and under it a consumer span for each attempt. Give it to both {@code aroundPush} and {@code
 * aroundRun}, before other interceptors.
 */
public final class JobTracing implements PushInterceptor, RunInterceptor {
  private static final String PREFIX = "trace.";
  private static final List<String> MDC_KEYS = List.of("traceId", "spanId");

  private final ObservationRegistry registry;
  private final Labels labels = new Labels();

  /** The registry's tracing handlers make the spans, and choose the headers that travel. */
  public JobTracing(ObservationRegistry registry) {
    this.registry = requireNonNull(registry, "registry");
  }

  @Override
  public void aroundPush(Job job, JobOptions options, Consumer<JobOptions> next) {
    Map<String, String> headers = new HashMap<>();
    SenderContext<Map<String, String>> context =
        new SenderContext<>((carrier, key, value) -> headers.put(key, value), Kind.PRODUCER);
    context.setCarrier(headers);
    observation("push", "send", context, job, options)
        .observe(() -> next.accept(carrying(headers, options)));
  }

  private static JobOptions carrying(Map<String, String> headers, JobOptions options) {
    JobOptions carrier = options;
    for (Map.Entry<String, String> header : headers.entrySet()) {
      carrier = carrier.meta(PREFIX + header.getKey(), header.getValue());
    }
    return carrier;
  }

  @Override
  public void aroundRun(Job job, Job next) throws Exception {
    JobContext current = JobContext.current();
    Map<String, String> meta = current.options().meta();
    ReceiverContext<Map<String, String>> context =
        new ReceiverContext<>((carrier, key) -> carrier.get(PREFIX + key), Kind.CONSUMER);
    context.setCarrier(meta);
    if (meta.keySet().stream().anyMatch(key -> key.startsWith(PREFIX))) {
      // The pusher's ids came along with the rest of its MDC.
      MDC_KEYS.forEach(MDC::remove);
    }
    Map<String, String> ownIds = new HashMap<>();
    try {
      observation("run", "process", context, job, current.options())
          .highCardinalityKeyValue("messaging.message.id", current.id())
          .highCardinalityKeyValue("siding.attempt", Integer.toString(current.attempt()))
          .observeChecked(
              () -> {
                MDC_KEYS.forEach(key -> ownIds.compute(key, (same, none) -> MDC.get(key)));
                next.run();
              });
    } finally {
      // A failure is logged after the span has ended. The queue then resets the MDC.
      ownIds.forEach(MDC::put);
    }
  }

  private Observation observation(
      String verb, String operation, Observation.Context context, Job job, JobOptions options) {
    Label label = labels.of(options.queue(), JobInfo.typeOf(job));
    String shortType = label.type().substring(label.type().lastIndexOf('.') + 1);
    return Observation.createNotStarted("siding.trace." + verb, () -> context, registry)
        .contextualName(verb + " " + shortType)
        .lowCardinalityKeyValue("messaging.system", "siding")
        .lowCardinalityKeyValue("messaging.operation.type", operation)
        .lowCardinalityKeyValue("messaging.destination.name", label.queue())
        .lowCardinalityKeyValue("siding.type", label.type());
  }
}
