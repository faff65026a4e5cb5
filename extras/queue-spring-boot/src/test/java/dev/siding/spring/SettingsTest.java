package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.siding.Queue;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.config.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SettingsTest {
  @TempDir private Path directory;

  private SpringApplicationBuilder withFile(String name, String text) throws IOException {
    return App.with()
        .properties(
            "spring.config.additional-location="
                + Files.writeString(directory.resolve(name), text).toUri());
  }

  private static StandardEnvironment withVariables(Map<String, Object> variables) {
    StandardEnvironment environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .addFirst(new SystemEnvironmentPropertySource("variables", variables));
    return environment;
  }

  private static WorkerInfo worker(SpringApplicationBuilder application, String... arguments) {
    try (ConfigurableApplicationContext context = application.run(arguments)) {
      return context.getBean(Queue.class).admin().workers().get(0);
    }
  }

  @Test
  void yamlListsCamelCaseAndPlaceholdersWork() throws IOException {
    WorkerInfo worker =
        worker(
            withFile(
                "app.yml",
                """
                siding:
                  backend: threaded
                  pushTimeout: 2s
                  workers: ${missing:3}
                  queues: [mail, default]
                """));

    assertThat(worker.threads()).isEqualTo(3);
    assertThat(worker.queues()).isEqualTo("default, mail");
  }

  @Test
  void aQueueMayBeNamedInBrackets() throws IOException {
    WorkerInfo worker =
        worker(
            withFile(
                "app.yml",
                """
                siding:
                  backend: threaded
                  workers: 1
                  queue:
                    "[bulk.mail]":
                      workers: 2
                """));

    assertThat(worker.threads()).isEqualTo(3);
  }

  @Test
  void aLoginThatIsLeftEmptyIsNoLogin() throws IOException {
    SpringApplicationBuilder application =
        withFile(
            "app.properties",
            """
            siding.backend=threaded
            siding.workers=3
            siding.user=${no.user:}
            siding.password=${no.password:}
            """);

    assertThat(worker(application).threads()).isEqualTo(3);
  }

  @Test
  void numberedVariablesMakeAList() {
    SpringApplicationBuilder application =
        App.with()
            .environment(withVariables(Map.of("SIDING_QUEUES_0", "a", "SIDING_QUEUES_1_", "b")));

    assertThat(worker(application, "--siding.backend=threaded").queues()).isEqualTo("a, b");
  }

  @Test
  void aFileAsWindowsSavesItIsReadWhole() throws IOException {
    assertThat(
            worker(
                    withFile(
                        "app.properties",
                        "\ufeffsiding.workers=3 \r\nSiding.Backend=Threaded \r\n"))
                .threads())
        .isEqualTo(3);
  }

  @Test
  void variablesOverrideFilesAndArgumentsOverrideBoth() throws IOException {
    StandardEnvironment environment =
        withVariables(
            Map.of(
                "SIDING_WORKERS",
                "4",
                "SIDING_QUEUES",
                "a",
                "SIDING_MAXATTEMPTS",
                "2",
                "SIDING_SERVICE_HOST",
                "from Kubernetes"));

    WorkerInfo worker =
        worker(
            withFile("app.properties", "siding.workers=3\nsiding.backend=threaded")
                .environment(environment),
            "--siding.queues=b");

    assertThat(worker.threads()).isEqualTo(4);
    assertThat(worker.queues()).isEqualTo("b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "siding.wrokers=3|app.properties is not a setting. Did you mean siding.workers?",
        "siding.url=${no.url:}|app.properties is empty",
        "siding.lease=10|siding.lease in ",
        "siding.dashboard.pth=/jobs|siding.dashboard.pth",
        "siding.dashboard.user=ann|go together",
        "spring.datasource.url=jdbc:sqlite:app.db|Add spring-boot-starter-jdbc",
        "spring.application.name=with-queue-redis|siding.backend to redis, or to threaded"
      })
  @ExtendWith(OutputCaptureExtension.class)
  void aMistakeStopsTheStartAndIsNamed(String line, String message, CapturedOutput output)
      throws IOException {
    SpringApplicationBuilder application =
        withFile(
            "app.properties", line + (line.contains("dashboard") ? "\nsiding.backend=test" : ""));

    assertThatThrownBy(application::run).hasStackTraceContaining(message);
    assertThat(output).contains("APPLICATION FAILED TO START", message);
  }

  @Test
  void theMetadataCoversEverySetting() throws IOException {
    List<String> described = new ArrayList<>();
    for (URL file :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      try (InputStream json = file.openStream()) {
        described.addAll(
            new ObjectMapper().readTree(json).path("properties").findValuesAsText("name"));
      }
    }

    assertThat(described).containsAll(Setting.ALL.keySet());
  }
}
