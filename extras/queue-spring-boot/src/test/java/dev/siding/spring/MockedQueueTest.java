package dev.siding.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.verify;

import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.spring.App.Note;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest(
    classes = App.class,
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {
      "siding.dashboard.path=/admin/jobs",
      "management.endpoint.health.show-components=always",
      "spring.datasource.url=jdbc:sqlite::memory:",
      "spring.jpa.database-platform=org.hibernate.dialect.H2Dialect"
    })
@DirtiesContext
class MockedQueueTest {
  @MockitoBean private Queue queue;

  @Value("${local.server.port}")
  private int port;

  @Test
  void anApplicationWithActuatorAndTheDashboardStartsOnAMock() throws IOException {
    Queues.shared().push(new Note("a"));

    verify(queue).push(new Note("a"));
    try (InputStream health =
        URI.create("http://127.0.0.1:" + port + "/actuator/health").toURL().openStream()) {
      assertThat(health).asString(UTF_8).contains("\"siding\":{\"status\":\"UNKNOWN\"");
    }
  }
}
