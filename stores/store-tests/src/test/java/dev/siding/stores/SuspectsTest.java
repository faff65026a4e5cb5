package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;

class SuspectsTest {
  private static final String[] ONLY_RECOVERS = {"siding.queues=other", "siding.lease=1s"};
  private static final Duration BRIEF_LEASE = Duration.ofMillis(100);

  /** With one more loss, a job is dead. */
  private static final int LAST_CHANCE = 7;

  @TempDir Path directory;

  /** Saves a new cursor in each life if it moves, and otherwise the one that it had. */
  record Paging(String name, boolean moves) implements Job {
    @Override
    public void run() throws InterruptedException {
      JobContext context = JobContext.current();
      context.checkpoint(moves ? context.cursor().orElse("") + "+" : "stuck");
      JobControl.current().hold(name);
    }
  }

  record Exiting() implements Job {
    @Override
    public void run() {
      System.exit(3);
    }
  }

  @OnEachStore
  void suspectsAndOtherJobsAllRunBesideLongJobsAndLongSuspects(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      Local worker = app.local("siding.workers=10");
      app.push(new Held("long"));
      worker.awaitLine("holding long");
      app.queue.admin().pause("default");
      List<JobHandle> quick =
          Stream.generate(() -> fake.havingLost(3, app.push(new Quick("suspect"))))
              .limit(6)
              .toList();
      fake.havingLost(3, app.push(new Held("first")));
      fake.havingLost(3, app.push(new Held("second")));
      app.queue.admin().resume("default");

      quick.forEach(Deployment::assertSucceedsAtFirstAttempt);
      worker.awaitLine("holding first");
      worker.awaitLine("holding second");
      assertSucceedsAtFirstAttempt(app.push(new Quick("other")));
      assertThat(app.queue.admin().count(JobState.RUNNING)).isEqualTo(3);
    }
  }

  @OnEachStore
  void whyNamesTheSuspectThatAJobWaitsFor(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app, Duration.ofMinutes(5))) {
      JobHandle suspect = fake.havingLost(3, app.push(new Quick("suspect")));
      JobHandle other = app.push(new Quick("other"));
      assertThat(app.queue.admin().why(other.id())).doesNotContain("suspect");

      fake.claimAndLive(1);

      assertThat(app.queue.admin().why(other.id()))
          .contains("job " + suspect.id() + " is a suspect");
      assertThat(app.queue.admin().why(suspect.id())).contains("is running", "lost 3 times");
    }
  }

  @OnEachStore
  void suspectsThatWereLostTogetherAreKeptApartWhileOtherWorkGoesOn(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      fake.havingLost(4, app.push(new Held("first")));
      JobHandle second = fake.havingLost(4, app.push(new Quick("second")));
      Local worker = app.local();
      worker.awaitLine("holding first");

      assertSucceedsAtFirstAttempt(app.push(new Quick("other")));
      throughout(1, () -> assertThat(worker.said()).doesNotContain("ran second"));
      worker.control().release("first");

      assertSucceedsAtFirstAttempt(second);
    }
  }

  @OnEachStore
  void aKillerThatIsNeverAloneEndsDeadAndIsReportedWithItsOptions(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      List<JobFailure> reports = new CopyOnWriteArrayList<>();
      app.local(
          Queues.builder().properties(app.settings(ONLY_RECOVERS)).errorHandler(reports::add));
      JobHandle killer =
          app.queue.push(new Quick("killer"), JobOptions.defaults().meta("order", "7"));

      for (int lost = 0; lost <= LAST_CHANCE; lost++) {
        JobHandle bystander = app.push(new Quick("bystander"));
        fake.claimAndFallSilent(2, BRIEF_LEASE);
        eventually().until(() -> bystander.state() == JobState.READY);
        bystander.cancel();
      }

      assertThat(killer.state()).isEqualTo(JobState.DEAD);
      eventually().until(() -> !reports.isEmpty());
      assertThat(reports.get(0).options().meta()).containsEntry("order", "7");
    }
  }

  @OnEachStore
  void aSuspectIsNotBlamedForALossThatAnotherJobExplains(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle innocent = fake.havingLost(LAST_CHANCE, app.push(new Quick("innocent")));
      fake.havingLost(1, app.push(new Quick("killer")));
      fake.claimAndFallSilent(2, BRIEF_LEASE);

      app.local();

      assertSucceedsAtFirstAttempt(innocent);
    }
  }

  @OnEachStore
  void aKillDuringShutdownCountsAgainstNoJob(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = fake.havingLost(LAST_CHANCE, app.push(new Held("long")));
      ChildJvm deployed = app.process("siding.shutdown-timeout=5m");
      deployed.awaitLine("holding long");

      deployed.signal(Signal.TERM);
      eventually()
          .until(() -> new Database(app.url).keyDetails().toString().contains("v2 closing "));
      assertThat(app.queue.admin().workers().get(0).process()).startsWith(deployed.pid() + "@");
      deployed.signal(Signal.KILL);
      app.local().control().release("long");

      assertSucceedsAtFirstAttempt(job);
    }
  }

  @OnEachStore
  void aJobThatCheckpointedForwardInItsLastLifeIsCleared(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = fake.havingLost(LAST_CHANCE, app.push(new Paging("long", true)));
      ChildJvm killed = app.process();
      killed.awaitLine("holding long");

      killed.signal(Signal.KILL);
      app.local(ONLY_RECOVERS);

      eventually().until(() -> job.state() != JobState.RUNNING);
      assertThat(app.queue.admin().why(job.id())).contains("is ready").doesNotContain("suspect");
    }
  }

  @OnEachStore
  void aJobThatOnlySavesItsOldCursorAgainIsNotCleared(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = fake.havingLost(LAST_CHANCE, app.push(new Paging("stuck", false)));
      Local first = app.local("siding.shutdown-timeout=10ms");
      first.awaitLine("holding stuck");
      first.queue().close();
      ChildJvm killed = app.process();
      killed.awaitLine("holding stuck");

      killed.signal(Signal.KILL);
      app.local(ONLY_RECOVERS);

      assertThat(job.await(Deployment.MAX_WAIT)).isEqualTo(JobState.DEAD);
    }
  }

  @OnEachStore
  void aShutdownThatAJobBeganStillCountsAgainstIt(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = fake.havingLost(LAST_CHANCE, app.push(new Exiting()));
      assertThat(app.process().awaitExit()).isEqualTo(3);

      app.local(ONLY_RECOVERS);

      assertThat(job.await(Deployment.MAX_WAIT)).isEqualTo(JobState.DEAD);
    }
  }
}
