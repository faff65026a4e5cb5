package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.inline.TestQueue;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

class MdcTest {
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final List<Map<String, String>> seen = new CopyOnWriteArrayList<>();
  private final Job look = () -> seen.add(MDC.getCopyOfContextMap());

  @BeforeEach
  void handleARequest() {
    MDC.setContextMap(
        Map.of(
            "authorization", "Bearer abc", "tenant", "acme", "X-Request-ID", "r", "trace_id", "t"));
  }

  private void pushInEachStyle(Queue queue) {
    queue.push(look);
    queue.push(look, JobOptions.defaults().priority(1));
    queue.pushAll(List.of(look));
    queue.pushAtomically(together -> together.pushAll(List.of(look)));
    queue.close();
    if (queue instanceof TestQueue manual) {
      manual.drain();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"backend=threaded", "backend=inline", "backend=test"})
  void onlyRequestAndTraceIdsAreKeptWithAJob(String backend) {
    JobHandle job = fixture.queue(backend).push(look, JobOptions.defaults());

    assertThat(job.info().meta()).isEqualTo(Map.of("mdc.X-Request-ID", "r", "mdc.trace_id", "t"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"backend=threaded", "backend=inline", "backend=test"})
  void aJobSeesTheKeysThatTheSettingNamesAndNoOthers(String backend) {
    pushInEachStyle(fixture.queue(backend, "mdc=Tenant, traceId"));

    assertThat(seen).hasSize(4).containsOnly(Map.of("tenant", "acme", "trace_id", "t"));
    assertThat(MDC.get("authorization")).isEqualTo("Bearer abc");
  }

  @Test
  void aStarNamesEveryKey() {
    pushInEachStyle(fixture.queue("mdc=*"));

    assertThat(seen).hasSize(4).containsOnly(MDC.getCopyOfContextMap());
  }

  @ParameterizedTest
  @ValueSource(strings = {"backend=threaded", "backend=inline", "backend=test"})
  void submittedWorkSeesTheWholeMdcButHasNoSecretInItsMeta(String backend) {
    Queue queue = fixture.queue(backend);

    assertThat(result(queue.submit(MDC::getCopyOfContextMap))).isEqualTo(MDC.getCopyOfContextMap());
    assertThat(result(queue.submit(() -> JobContext.current().options().meta())).toString())
        .doesNotContain("Bearer");
  }
}
