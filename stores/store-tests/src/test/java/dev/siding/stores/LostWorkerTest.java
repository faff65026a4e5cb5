package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Stubborn;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.io.TempDir;

class LostWorkerTest {
  @TempDir Path directory;

  record Halting() implements Job {
    @Override
    public void run() {
      Runtime.getRuntime().halt(9);
    }
  }

  /** Lasts long enough to be running whenever a job claimed with it halts the process. */
  record Bystander() implements Job {
    @Override
    public void run() throws InterruptedException {
      Thread.sleep(200);
    }
  }

  record Hog(String name) implements Job {
    @Override
    public void run() throws Exception {
      Connection taken = JobContext.current().service(DataSource.class).getConnection();
      try (taken) {
        JobControl.current().hold(name);
      }
    }
  }

  @OnEachStore
  void aJobThatLastsTenLeasesRunsOnceThoughJobsHoldThePoolsEveryConnection(Stores store)
      throws Exception {
    try (HikariDataSource pool = new HikariDataSource();
        Deployment app = new Deployment(store, directory)) {
      boolean shared = Stores.speaksSql(app.url);
      pool.setJdbcUrl(shared ? app.url : Stores.SQLITE.newUrl(directory));
      pool.setMaximumPoolSize(3);
      Properties settings = app.settings("siding.lease=1s");
      Queues.Builder builder = Queues.builder().service(DataSource.class, pool);
      if (shared) {
        settings.remove("siding.url");
        builder.dataSource(pool);
      }
      List<JobHandle> jobs = Stream.of(1, 2, 3).map(n -> app.push(new Hog("hog"))).toList();
      Local worker = app.local(builder.properties(settings));
      worker.awaitLine("holding hog");
      eventually().until(() -> pool.getHikariPoolMXBean().getIdleConnections() == 0);
      assertThat(app.queue.admin().count(JobState.RUNNING)).isEqualTo(3);
      Local rival = app.local("siding.lease=1s");

      throughout(Duration.ofSeconds(10), () -> assertThat(rival.said()).isEmpty());
      worker.control().release("hog");

      jobs.forEach(Deployment::assertSucceedsAtFirstAttempt);
      assertThat(worker.said()).containsExactly("holding hog", "holding hog", "holding hog");
    }
  }

  @OnEachStore
  void aThawedWorkerIsInterruptedAndItsResultChangesNothing(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Stubborn("a"));
      ChildJvm frozen = app.process("siding.workers=1");
      frozen.awaitLine("holding a");
      app.freeze(frozen);
      Local successor = app.local("siding.workers=1");
      successor.awaitLine("holding a");

      frozen.signal(Signal.CONT);
      frozen.awaitLine("interrupted a");
      frozen.send("a");
      frozen.awaitLine("ran a");
      // Its one thread takes the next job only after the late result has been offered.
      app.push(new Held("b"));
      JobHandle third = app.push(new Held("c"));
      frozen.awaitLine("holding b");

      throughout(1, () -> assertThat(third.state()).isEqualTo(JobState.READY));
      assertThat(job.state()).isEqualTo(JobState.RUNNING);
      successor.control().release("a");
      assertSucceedsAtFirstAttempt(job);
      assertThat(successor.said()).containsOnlyOnce("holding a").doesNotContain("interrupted a");
    }
  }

  @OnEachStore
  void withTheDefaultLeaseAKilledWorkersJobRunsAgainWithinFifteenSeconds(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      Properties defaults = Stores.settings(app.url);
      JobHandle job = app.push(new Held("a"));
      ChildJvm killed = app.process(Stores.child(JobControl.class, defaults));
      killed.awaitLine("holding a");
      Local successor = app.local(Queues.builder().properties(defaults));
      successor.control().release("a");

      killed.signal(Signal.KILL);

      assertThat(job.await(Duration.ofSeconds(15))).isEqualTo(JobState.SUCCEEDED);
      assertThat(successor.said()).containsExactly("holding a", "ran a");
    }
  }

  @OnEachStore
  void aJobThatHaltsItsProcessEndsUpDeadAndThoseBesideItSucceed(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      List<JobHandle> bystanders = new ArrayList<>();
      bystanders.add(app.push(new Bystander()));
      JobHandle killer = app.push(new Halting());
      Stream.generate(Bystander::new).limit(5).map(app::push).forEach(bystanders::add);

      int halts = 0;
      for (; halts < 8; halts++) {
        ChildJvm worker = app.process("siding.lease=1s");
        eventually().until(() -> !worker.isAlive() || killer.state() == JobState.DEAD);
        if (worker.isAlive()) {
          break;
        }
        assertThat(worker.awaitExit()).isEqualTo(9);
      }

      assertThat(halts).isBetween(2, 5);
      assertThat(killer.info().errors())
          .singleElement()
          .satisfies(error -> assertThat(error.message()).contains("kill its process"));
      bystanders.forEach(Deployment::assertSucceedsAtFirstAttempt);
    }
  }

  @OnEachStore
  void aWorkerThatCannotRenewItsLeaseNamesTheLimitedJobsThatItInterrupts(Stores store)
      throws Exception {
    try (BreakableStore broken = BreakableStore.of(store, directory);
        Deployment app = new Deployment(store, broken.url())) {
      JobHandle job = app.queue.push(new Held("a"), JobOptions.defaults().ordered("file"));
      ChildJvm worker = app.process();
      worker.awaitLine("holding a");

      broken.goAway();

      assertThat(worker.awaitLine("could not renew its lease in time")).contains(job.id());
    }
  }

  @OnEachStore
  void aKillDuringTheLastAttemptDoesNotKillTheJob(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.queue.push(new Held("a"), JobOptions.defaults().maxAttempts(1));
      ChildJvm killed = app.process();
      killed.awaitLine("holding a");

      killed.signal(Signal.KILL);
      app.local().control().release("a");

      assertSucceedsAtFirstAttempt(job);
    }
  }
}
