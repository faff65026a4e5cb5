package dev.siding.micrometer;

import static io.opentelemetry.api.common.AttributeKey.stringKey;
import static io.opentelemetry.api.trace.SpanKind.CONSUMER;
import static io.opentelemetry.api.trace.SpanKind.INTERNAL;
import static io.opentelemetry.api.trace.SpanKind.PRODUCER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.fixtures.ChildJvm;
import dev.siding.micrometer.Jobs.Broken;
import dev.siding.micrometer.Jobs.Fine;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

class TracingTest extends Scraped {
  private final Traced app = new Traced();

  private List<SpanData> awaitAttempts(int count) {
    soon(() -> assertThat(app.spans(CONSUMER)).hasSize(count));
    return app.spans(CONSUMER);
  }

  @Test
  void aTraceRunsFromAPushInOneProcessToTheJobInAnother() throws IOException {
    String url = Jobs.url(directory);
    try (Queue worker = app.open(Jobs.queue("url", url, "workers", "1"));
        ChildJvm pusher = ChildJvm.of(Traced.class).args(url).start()) {
      String pushed = pusher.awaitLine("pushed in");

      SpanData run = awaitAttempts(1).get(0);
      assertThat(pushed).endsWith(run.getTraceId() + " " + run.getParentSpanId());
      assertThat(run.getName()).isEqualTo("run Jobs$Fine");
      assertThat(run.getAttributes().get(stringKey("messaging.destination.name")))
          .isEqualTo("mail");
      assertThat(worker.find(run.getAttributes().get(stringKey("messaging.message.id"))))
          .isPresent();
    }
  }

  @Test
  void eachAttemptHasASpanUnderThePushWithItsError() {
    try (Queue queue = app.open(Jobs.queue("backend", "threaded").errorHandler(failure -> {}))) {
      app.request(() -> queue.push(new Broken(), JobOptions.defaults().maxAttempts(2)));

      SpanData push = app.spans(PRODUCER).get(0);
      assertThat(push.getParentSpanId()).isEqualTo(app.spans(INTERNAL).get(0).getSpanId());
      assertThat(awaitAttempts(2))
          .allMatch(run -> run.getParentSpanId().equals(push.getSpanId()))
          .allMatch(run -> run.getStatus().getStatusCode() == StatusCode.ERROR)
          .extracting(run -> run.getAttributes().get(stringKey("siding.attempt")))
          .containsExactly("1", "2");
    }
  }

  @Test
  void aRefusedPushIsAnErrorOnItsSpan() {
    Queue queue = app.open(Jobs.queue("backend", "threaded"));
    queue.close();

    assertThatThrownBy(() -> queue.push(new Fine())).isInstanceOf(PushException.class);

    assertThat(app.spans(PRODUCER).get(0).getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
  }

  @Test
  void aJobAndItsErrorHandlerLogWithTheAttemptsOwnIds() {
    List<Map<String, String>> seen = new CopyOnWriteArrayList<>();
    Runnable log = () -> seen.add(MDC.getCopyOfContextMap());
    try (Queue queue =
        app.open(
            Jobs.queue("backend", "threaded", "max-attempts", "1")
                .errorHandler(failure -> log.run()))) {
      MDC.put("requestId", "acme");
      app.request(
          () ->
              queue.push(
                  () -> {
                    log.run();
                    new Broken().run();
                  }));
    } finally {
      MDC.clear();
    }

    SpanData run = awaitAttempts(1).get(0);
    assertThat(seen)
        .hasSize(2)
        .containsOnly(
            Map.of("requestId", "acme", "traceId", run.getTraceId(), "spanId", run.getSpanId()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"inline", "threaded"})
  void aJobsOwnPushesContinueItsTraceAndThePusherKeepsItsIds(String backend) {
    try (Queue queue = app.open(Jobs.queue("backend", backend))) {
      app.request(
          () -> {
            Map<String, String> before = MDC.getCopyOfContextMap();
            queue.push(() -> JobContext.current().queue().push(new Fine()));
            assertThat(MDC.getCopyOfContextMap()).containsKey("spanId").isEqualTo(before);
          });
    }

    assertThat(awaitAttempts(2))
        .extracting(SpanData::getTraceId)
        .containsOnly(app.spans(INTERNAL).get(0).getTraceId());
  }

  @Test
  void observationsAndMetricsShareARegistry() {
    app.observations
        .observationConfig()
        .observationHandler(new DefaultMeterObservationHandler(registry));

    measured(app.open(Jobs.queue("backend", "inline"))).push(new Fine());

    assertThat(List.of("siding_trace_push", "siding_trace_run", "siding_run"))
        .allMatch(timer -> sum(timer + "_seconds_count", type(Fine.class)) == 1);
    assertThat(registry.scrape()).doesNotContain("message_id");
  }
}
