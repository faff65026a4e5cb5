package dev.siding.signup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.fixtures.ChildJvm;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the fat jar. */
class SignUpIT {
  @TempDir private Path directory;

  private ChildJvm start(String... arguments) throws IOException {
    return ChildJvm.of("org.springframework.boot.loader.launch.JarLauncher")
        .classPath(List.of(Path.of("target/sign-up.jar").toAbsolutePath()))
        .option("-XX:TieredStopAtLevel=1")
        .directory(directory)
        .args(arguments)
        .start();
  }

  @Test
  void aWorkerWelcomesWhoeverSignedUpBeforeTheWebServerWasKilled() throws Exception {
    try (ChildJvm web =
        start("--server.port=0", "--siding.workers=0", "--DASHBOARD_PASSWORD=secret")) {
      String port = web.awaitLine("Tomcat started on port").replaceAll(".*on port (\\d+).*", "$1");
      URI site = URI.create("http://127.0.0.1:" + port);
      HttpClient client = HttpClient.newHttpClient();

      HttpRequest signUp =
          HttpRequest.newBuilder(site.resolve("/users?address=ann@example.com"))
              .POST(HttpRequest.BodyPublishers.noBody())
              .build();
      assertThat(client.send(signUp, HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(201);
      HttpRequest.Builder ready = HttpRequest.newBuilder(site.resolve("/jobs/jobs?state=READY"));
      assertThat(client.send(ready.build(), HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(401);
      ready.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString("admin:secret".getBytes(UTF_8)));
      assertThat(client.send(ready.build(), HttpResponse.BodyHandlers.ofString()).body())
          .contains("SendWelcome");
      web.signal(ChildJvm.Signal.KILL);
    }

    try (ChildJvm worker = start("--spring.main.web-application-type=none")) {
      assertThat(worker.awaitLine("To ann@example.com")).endsWith("Welcome!");
    }
  }
}
