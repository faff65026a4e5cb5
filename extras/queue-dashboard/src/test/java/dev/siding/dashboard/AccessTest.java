package dev.siding.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AccessTest {
  private static final String LOCAL = "Host: localhost";
  private static final String OWN = "Origin: http://localhost";

  @AutoClose private final TestQueue queue = new TestQueue();
  private final Dashboard dashboard = Dashboard.of(queue.admin());
  private final JobHandle job = queue.push(new BrowserTest.Greet("Ada"), JobOptions.defaults());
  private final String cancel = "/change?action=cancel&id=" + job.id();

  /** By hand, since HTTP clients choose the Host header themselves. */
  private static String ask(Dashboard dashboard, String request, String... headers)
      throws IOException {
    try (DashboardServer server = DashboardServer.start(dashboard, 0)) {
      return send(server, request.replaceFirst("/", server.uri().getPath()), headers);
    }
  }

  private static String send(DashboardServer server, String request, String... headers)
      throws IOException {
    try (Socket socket = new Socket(server.uri().getHost(), server.uri().getPort())) {
      socket
          .getOutputStream()
          .write(
              (request + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8)
          .replaceFirst("HTTP/1.. ", "");
    }
  }

  private static String login(String pair) {
    return "Authorization: Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }

  @Test
  void withoutCredentialsItAnswersOnlyToThoseWhoHaveItsToken() throws IOException {
    try (DashboardServer server = DashboardServer.start(dashboard, 0);
        DashboardServer other = DashboardServer.start(dashboard, 0)) {
      String token = server.uri().getPath().replace("/", "");
      for (String request :
          List.of(
              "GET /",
              "GET /jobs",
              "GET /assets/siding.js",
              "GET " + other.uri().getPath(),
              "POST " + cancel)) {
        // A proxy on this machine sends the same headers.
        assertThat(send(server, request, LOCAL, OWN))
            .startsWith("403")
            .doesNotContain("Ada", token);
      }
      assertThat(job.state()).isEqualTo(JobState.READY);
      assertThat(token).hasSize(32);
      assertThat(send(server, "GET " + server.uri().resolve("jobs").getPath(), LOCAL))
          .contains("Ada");
    }
  }

  @Test
  void withoutCredentialsItAnswersOnlyToLoopbackNames() throws IOException {
    assertThat(ask(dashboard, "GET /jobs", LOCAL))
        .startsWith("200")
        .contains("Ada", "Content-Security-Policy: default-src 'none'");
    assertThat(ask(dashboard, "GET /jobs", "Host: localhost.example"))
        .startsWith("403")
        .doesNotContain("Ada");
  }

  @Test
  void withCredentialsItAnswersUnderAnyNameButOnlyToThem() throws IOException {
    Dashboard guarded = dashboard.credentials("ops", "sésame");
    assertThat(ask(guarded, "GET /jobs", LOCAL))
        .startsWith("401")
        .contains("WWW-Authenticate: Basic");
    assertThat(ask(guarded, "POST " + cancel, LOCAL, OWN, login("ops:wrong"))).startsWith("401");
    assertThat(ask(guarded, "GET /jobs", "Host: jobs.example", login("ops:sésame")))
        .startsWith("200")
        .contains("Ada");
    assertThat(job.state()).isEqualTo(JobState.READY);
  }

  @Test
  void aChangeNeedsAPostFromItsOwnOrigin() throws IOException {
    assertThat(ask(dashboard, "GET " + cancel, LOCAL, OWN)).startsWith("405");
    assertThat(ask(dashboard, "POST " + cancel, LOCAL)).startsWith("403");
    assertThat(ask(dashboard, "POST " + cancel, LOCAL, "Origin: http://localhost:1"))
        .startsWith("403");
    assertThat(job.state()).isEqualTo(JobState.READY);
    assertThat(ask(dashboard, "POST " + cancel, LOCAL, OWN)).startsWith("303");
    assertThat(job.state()).isEqualTo(JobState.CANCELLED);
  }

  @Test
  void aReadOnlyDashboardRefusesAProperChange() throws IOException {
    assertThat(ask(dashboard.readOnly(), "POST " + cancel, LOCAL, OWN))
        .startsWith("403")
        .contains("read-only");
    assertThat(job.state()).isEqualTo(JobState.READY);
  }

  @Test
  void aMistakenAddressGetsASentence() throws IOException {
    assertThat(ask(dashboard, "GET /job?id=nothing", LOCAL)).startsWith("404");
    assertThat(ask(dashboard, "GET /jobs?meta=acme", LOCAL))
        .startsWith("400")
        .contains("key=value");
  }

  @Test
  void itRefusesToListenBeyondLoopbackWithoutCredentials() {
    // The port is taken, so nothing would be exposed even if the refusal were missing.
    try (DashboardServer taken = DashboardServer.start(dashboard, 0)) {
      InetSocketAddress everywhere = new InetSocketAddress(taken.uri().getPort());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> DashboardServer.start(dashboard, everywhere))
          .withMessageContaining("only with credentials");
    }
  }
}
