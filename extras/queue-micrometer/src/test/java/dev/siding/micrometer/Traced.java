package dev.siding.micrometer;

import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.Queues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.EventPublishingContextWrapper;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.micrometer.tracing.otel.bridge.Slf4JEventListener;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;

/** An application that traces with OpenTelemetry, wired as Spring Boot wires it. */
final class Traced {
  private static final Slf4JEventListener MDC_LISTENER = new Slf4JEventListener();

  static {
    ContextStorage.addWrapper(new EventPublishingContextWrapper(MDC_LISTENER::onEvent));
  }

  final ObservationRegistry observations = ObservationRegistry.create();
  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();

  Traced() {
    Tracer otel =
        SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(exporter))
            .build()
            .get("test");
    OtelTracer tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), MDC_LISTENER::onEvent);
    OtelPropagator propagator =
        new OtelPropagator(
            ContextPropagators.create(W3CTraceContextPropagator.getInstance()), otel);
    observations
        .observationConfig()
        .observationHandler(
            new FirstMatchingCompositeObservationHandler(
                new PropagatingSenderTracingObservationHandler<>(tracer, propagator),
                new PropagatingReceiverTracingObservationHandler<>(tracer, propagator),
                new DefaultTracingObservationHandler(tracer)));
  }

  Queue open(Queues.Builder builder) {
    JobTracing tracing = new JobTracing(observations);
    return builder.aroundPush(tracing).aroundRun(tracing).build();
  }

  void request(Runnable work) {
    Observation.createNotStarted("request", observations).observe(work);
  }

  List<SpanData> spans(SpanKind kind) {
    return exporter.getFinishedSpanItems().stream().filter(span -> span.getKind() == kind).toList();
  }

  /** A process that only pushes one job, and prints the span of that. */
  public static void main(String[] args) {
    Traced app = new Traced();
    try (Queue queue = app.open(Jobs.queue("url", args[0], "workers", "0"))) {
      app.request(() -> queue.push(new Jobs.Fine(), JobOptions.defaults().queue("mail")));
    }
    SpanData push = app.spans(SpanKind.PRODUCER).get(0);
    System.out.println("pushed in " + push.getTraceId() + " " + push.getSpanId());
  }
}
