package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import dev.siding.stores.JobControl.Stubborn;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** A store goes back in time under living workers, as after a restore, a failover or a flush. */
class RestoreTest {
  @TempDir Path directory;

  @OnEachStore
  void jobsThatNameALivingWorkerWhichHasFinishedThemRunAgainOrAreCancelled(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobOptions ordered = JobOptions.defaults().ordered("file");
      JobHandle first = app.queue.push(new Held("first"), ordered);
      JobHandle next = app.queue.push(new Quick("next"), ordered);
      JobHandle cancelled = app.push(new Stubborn("cancelled"));
      Local worker = app.local();
      worker.awaitLine("holding first");
      worker.awaitLine("holding cancelled");
      cancelled.cancel();
      Snapshot snapshot = Snapshot.take(app.url);
      worker.control().release("first");
      worker.control().release("cancelled");
      eventually().until(() -> next.state().hasEnded() && cancelled.state().hasEnded());

      snapshot.restore();

      assertEnds(app, first, JobState.SUCCEEDED);
      assertEnds(app, next, JobState.SUCCEEDED);
      assertEnds(app, cancelled, JobState.CANCELLED);
      assertThat(worker.said()).filteredOn("ran next"::equals).hasSize(2);
    }
  }

  @OnEachStore
  void aJobThatIsReadyAgainDoesNotStartBesideItself(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Stubborn("a"));
      Snapshot snapshot = Snapshot.take(app.url);
      Local worker = app.local();
      worker.awaitLine("holding a");

      snapshot.restore();
      assertSucceedsAtFirstAttempt(app.push(new Quick("behind it")));
      worker.awaitLine("interrupted a");
      assertThat(worker.said()).containsOnlyOnce("holding a");
      worker.control().release("a");

      assertSucceedsAtFirstAttempt(job);
      assertThat(worker.said()).filteredOn("holding a"::equals).hasSize(2);
    }
  }

  @OnEachStore
  void aJobThatAnotherWorkerHasClaimedSinceIsInterrupted(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      app.push(new Held("a"));
      fake.claimAndLive(1);
      Snapshot othersClaim = Snapshot.take(app.url);
      fake.havingLost(0, app.queue.find(new Database(app.url).jobIds().get(0)).orElseThrow());
      Local worker = app.local();
      worker.awaitLine("holding a");

      // The row has the version that this worker knows, and names another.
      othersClaim.restore();

      worker.awaitLine("interrupted a");
    }
  }

  @OnEachStore
  void aJobThatTheStoreLacksIsInterruptedAndItsWorkerGoesOn(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      Snapshot empty = Snapshot.take(app.url);
      app.push(new Held("a"));
      Local worker = app.local("siding.workers=1");
      worker.awaitLine("holding a");

      empty.restore();

      worker.awaitLine("interrupted a");
      assertSucceedsAtFirstAttempt(app.push(new Quick("after")));
      eventually().until(() -> app.queue.admin().workers().size() == 1);
    }
  }

  @OnEachStore
  void aWorkerWhoseLeaseIsGoneOrHasGoneBackGetsAWholeLeaseToRenewIt(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = app.push(new Quick("a"));
      fake.claimWithNoLease(1);
      Stopwatch unleased = Stopwatch.createStarted();
      app.local("siding.queues=other");
      eventually().until(() -> job.state() == JobState.READY);
      assertThat(unleased.elapsed()).isGreaterThan(Deployment.LEASE);
      throughout(Duration.ofSeconds(1), () -> assertThat(job.state()).isEqualTo(JobState.READY));

      Stopwatch stale = Stopwatch.createStarted();
      fake.claimAndFallSilent(1, Deployment.LEASE);
      eventually().until(() -> job.state() == JobState.READY);
      assertThat(stale.elapsed()).isGreaterThan(Deployment.LEASE);
    }
  }

  @OnEachStore
  void idsAreNotGivenOutTwiceThoughProcessesStartedFasterThanTheClock(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      fake.store.reserveBlock(Instant.parse("2025-12-31T00:00:00Z"));
      Snapshot snapshot = Snapshot.take(app.url);
      List<String> ids = new ArrayList<>();

      for (int time = 0; time < 2; time++) {
        try (Queue queue = new Database(app.url).open("siding.workers=1", "siding.queues=other")) {
          ids.add(queue.push(new Quick("a"), JobOptions.defaults()).id());
          ids.add(queue.admin().workers().get(0).id());
        }
        snapshot.restore();
      }

      assertThat(ids).doesNotHaveDuplicates();
    }
  }

  /** Asks the store, since a handle remembers that its job has ended. */
  private static void assertEnds(Deployment app, JobHandle job, JobState state) {
    eventually().until(() -> app.queue.admin().info(job.id()).orElseThrow().state() == state);
  }
}
