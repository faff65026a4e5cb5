package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.fixtures.ChildJvm;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Processes that differ in their code, their clocks or their time zones. */
class MixedWorkersTest {
  @TempDir Path directory;

  record Added(String name) implements Job {
    @Override
    public void run() {
      JobControl.current().say("ran added " + name);
    }
  }

  @OnEachStore
  void aJobWaitsForAWorkerThatHasItsClassAndUsesNoAttempt(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.queue.push(new Added("a"), JobOptions.defaults().maxAttempts(1));
      workerWithoutTheAddedClass(app);

      eventually()
          .until(() -> app.queue.admin().why(job.id()).contains("a worker that has the class"));
      assertThat(app.queue.admin().trouble())
          .anyMatch(text -> text.contains("Workers lack the class " + Added.class.getName()));
      assertSucceedsAtFirstAttempt(app.push(new Quick("known")));
      Local upgraded = app.local();

      assertSucceedsAtFirstAttempt(job);
      assertThat(upgraded.said()).containsExactly("ran added a");
    }
  }

  @OnEachStore
  void aRenamedClassIsFoundThroughAnAlias(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Added("a"));

      ChildJvm worker =
          workerWithoutTheAddedClass(
              app, "siding.aliases=" + Added.class.getName() + " -> " + Quick.class.getName());

      assertSucceedsAtFirstAttempt(job);
      assertThat(worker.stdout()).contains("ran a");
    }
  }

  private ChildJvm workerWithoutTheAddedClass(Deployment app, String... more) throws Exception {
    Path classes = Path.of(JobControl.class.getResource("JobControl.class").toURI()).getParent();
    Path release = directory.resolve("release");
    Path copies = Files.createDirectories(release.resolve("dev/siding/stores"));
    try (DirectoryStream<Path> control = Files.newDirectoryStream(classes, "JobControl*.class")) {
      for (Path file : control) {
        Files.copy(file, copies.resolve(file.getFileName()));
      }
    }
    return app.process(
        Stores.child(JobControl.class, app.settings(more)).without("store-tests").with(release));
  }

  @OnEachStore
  void aWorkerInAnotherZoneStealsNothingAndRunsNothingEarly(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      assertNothingIsStolenOrEarly(app, "Pacific/Kiritimati");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-10, 10})
  @Execution(ExecutionMode.CONCURRENT)
  void clientsWhoseClocksAreMinutesFromTheServersStealNothingAndRunNothingEarly(int minutes)
      throws Exception {
    // These stand before PostgreSQL's own clocks on the search path.
    String url = Stores.POSTGRES.newUrl(directory) + "&currentSchema=public,pg_catalog";
    for (String clock : List.of("clock_timestamp", "statement_timestamp", "now")) {
      Sql.execute(
          url,
          """
          CREATE FUNCTION public.%1$s() RETURNS timestamptz LANGUAGE sql
          AS $$ SELECT pg_catalog.%1$s() + interval '%2$d minutes' $$
          """
              .formatted(clock, minutes));
    }
    try (Deployment app = new Deployment(Stores.POSTGRES, url)) {
      JobHandle first = app.push(new Quick("first"));
      assertThat(first.info().pushedAt())
          .isCloseTo(Instant.now().plusSeconds(60L * minutes), within(1, ChronoUnit.MINUTES));

      assertNothingIsStolenOrEarly(app, "UTC");
    }
  }

  private static void assertNothingIsStolenOrEarly(Deployment app, String zone) throws Exception {
    JobHandle running = app.push(new Held("a"));
    Local holder = app.local("siding.workers=1");
    holder.awaitLine("holding a");
    JobHandle later =
        app.queue.push(new Quick("later"), JobOptions.defaults().delay(Duration.ofMinutes(5)));
    ChildJvm other = app.process("user.timezone=" + zone);

    assertSucceedsAtFirstAttempt(
        app.queue.push(new Quick("soon"), JobOptions.defaults().delay(Duration.ofSeconds(1))));
    throughout(2, () -> assertThat(other.stdout()).doesNotContain("holding a", "ran later"));

    assertThat(later.state()).isEqualTo(JobState.SCHEDULED);
    holder.control().release("a");
    assertSucceedsAtFirstAttempt(running);
  }
}
