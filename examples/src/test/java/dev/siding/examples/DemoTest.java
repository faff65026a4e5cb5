package dev.siding.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Queue;
import dev.siding.Queues;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoTest {
  @ParameterizedTest
  @CsvSource({
    "threaded, siding-worker, The error handler got",
    "inline, HTTP-Dispatcher, 500 push threw"
  })
  void theSameDemoRunsOnEachBackend(
      String backend, String sleeper, String failure, @TempDir Path directory) throws Exception {
    assertThat(Jvm.run(directory, "-Dsiding.backend=" + backend, Demo.class.getName()))
        .contains("Siding uses the " + backend + " backend")
        .containsPattern("GET / +\\d+ ms  200 hello")
        .containsPattern("GET /sleep/1 +\\d+ ms  200 slept on " + sleeper)
        .containsPattern("GET /lookup +\\d+ ms  200 \\[localhost/")
        .containsPattern(failure + ".*the mail server is down");
  }

  @Test
  void everyJobIsDoneAlthoughItsWorkerWasKilled(@TempDir Path directory) throws Exception {
    assertThat(Jvm.run(directory, CrashDemo.class.getName()))
        .contains("Siding uses the sqlite backend", "exit status 137", "200 of 200 jobs succeeded")
        .containsPattern("[1-9]\\d* jobs are left");
  }

  @Test
  void theServerAnswersWhileASlowRequestIsRunning() throws Exception {
    Properties settings = new Properties();
    settings.setProperty("siding.backend", "threaded");
    settings.setProperty("siding.shutdown-timeout", "0s");
    CountDownLatch running = new CountDownLatch(1);
    try (Queue queue =
            Queues.builder()
                .properties(settings)
                .aroundRun(
                    (job, next) -> {
                      running.countDown();
                      next.run();
                    })
                .build();
        WebServer server = new WebServer(queue)) {
      Visitor visitor = new Visitor(server.address());
      var slow = visitor.get("/sleep/600");
      running.await();

      assertThat(visitor.get("/").get().text()).isEqualTo("hello");
      assertThat(slow).isNotDone();
    }
  }
}
