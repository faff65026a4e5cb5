package dev.siding.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.fixtures.ChildJvm;
import dev.siding.spring.App.Note;
import dev.siding.spring.App.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;

class LifecycleTest {
  @TempDir private Path directory;

  private String database() {
    return "--spring.datasource.url=jdbc:sqlite:"
        + directory.resolve("app.db")
        + "?transaction_mode=IMMEDIATE";
  }

  static class EarlyPusher {
    @Bean
    InitializingBean early() {
      return () -> {
        JobHandle job = Queues.shared().push(new Note("early"), JobOptions.defaults());
        assertThat(Queues.shared().submit(() -> 7).join()).isEqualTo(7);
        assertThat(job.await(Duration.ofMillis(200))).isEqualTo(JobState.READY);
      };
    }

    @Bean
    ApplicationRunner runner(Queue queue) {
      return arguments ->
          assertThat(
                  queue
                      .push(new Note("runner"), JobOptions.defaults())
                      .await(Duration.ofMinutes(1)))
              .isEqualTo(JobState.SUCCEEDED);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"threaded", "sqlite"})
  void jobsWaitUntilEveryBeanIsMadeAndNoLonger(String backend) {
    try (ConfigurableApplicationContext context =
        App.with(Part.JDBC)
            .sources(EarlyPusher.class)
            .run(database(), "--siding.backend=" + backend)) {
      await()
          .untilAsserted(
              () -> assertThat(App.ran(context)).containsExactlyInAnyOrder("early", "runner"));
      assertThat(Queues.shared()).isSameAs(context.getBean(Queue.class));
    }
  }

  static class Doomed {
    static final List<JobFailure> FAILURES = new CopyOnWriteArrayList<>();

    @Bean
    ErrorHandler handler() {
      return FAILURES::add;
    }

    @Bean
    InitializingBean doomed(Queue queue) {
      return () -> {
        queue.push(new Note("never"));
        throw new IllegalStateException("Doomed.");
      };
    }
  }

  @Test
  void aStartThatFailsReportsTheJobsInMemory() {
    assertThatThrownBy(() -> App.with().sources(Doomed.class).run("--siding.backend=threaded"))
        .hasRootCauseMessage("Doomed.");

    assertThat(Doomed.FAILURES)
        .extracting(JobFailure::next)
        .containsExactly(JobFailure.Next.NOT_RUN);
  }

  static class Scheduling {
    @Bean
    QueueCustomizer schedules() {
      return queue ->
          queue.schedule("often", Schedule.every(Duration.ofMillis(20)), new Note("tick"));
    }
  }

  @Test
  void aLazyContextThatWasStoppedAndStartedStillWorks() {
    try (ConfigurableApplicationContext context =
        App.with()
            .sources(Scheduling.class)
            .lazyInitialization(true)
            .run("--siding.backend=threaded")) {
      context.stop();
      context.start();
      App.ran(context).clear();

      await().until(() -> App.ran(context).contains("tick"));
    }
  }

  record OutlastClosing() implements Job {
    @Override
    public void run() {
      System.out.println("running");
      await().pollInSameThread().until(JobContext.current()::closing);
      System.out.println(
          "closing "
              + JobContext.current()
                  .service(JdbcTemplate.class)
                  .queryForObject("SELECT 7", Long.class));
    }
  }

  /** Under devtools each restart has its own copy of this class. */
  record Greet(String who) implements Job {
    @Override
    public void run() {
      System.out.println(
          "greeted "
              + JobContext.current()
                  .service(App.RunLog.class)
                  .getClass()
                  .getClassLoader()
                  .equals(getClass().getClassLoader())
              + " "
              + who);
    }
  }

  static final class Worker {
    private Worker() {}

    public static void main(String[] args) {
      App.with(Part.JDBC, Part.DEVTOOLS).run(args);
      System.setProperty("starts", Integer.toString(Integer.getInteger("starts", 0) + 1));
      Queues.shared().push(new Greet(System.getProperty("starts")));
      Queues.shared()
          .push(new OutlastClosing(), JobOptions.defaults().delay(Duration.ofMillis(300)));
    }
  }

  @Test
  void aWorkerOutlivesMainAndRestartsAndItsJobsEndBeforeTheDataSourceCloses() throws IOException {
    Path watched = Files.createDirectory(directory.resolve("watched"));
    try (ChildJvm worker =
        ChildJvm.of(Worker.class)
            .with(watched)
            .option("-XX:TieredStopAtLevel=1")
            .property("spring.devtools.restart.poll-interval", "200ms")
            .property("spring.devtools.restart.quiet-period", "100ms")
            .property("spring.devtools.livereload.enabled", "false")
            .args(database())
            .start()) {
      worker.awaitLine("greeted true 1");
      worker.awaitLine("running");

      Files.writeString(watched.resolve("changed.txt"), "A change.");

      worker.awaitLine("greeted true 2");
      await().until(() -> Collections.frequency(worker.stdout(), "running") == 2);
      worker.signal(ChildJvm.Signal.TERM);
      worker.awaitExit();
      assertThat(worker.stdout()).filteredOn("closing 7"::equals).hasSize(2);
    }
  }
}
