package dev.siding.stores;

import static dev.siding.stores.Deployment.assertEnds;
import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import dev.siding.stores.JobControl.Stubborn;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

class RemoteAdminTest {
  @TempDir Path directory;

  @OnEachStore
  void aCancelInterruptsAJobInAnotherProcessWhichKeepsItsClaimUntilItReturns(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Stubborn("a"));
      ChildJvm worker = app.process();
      worker.awaitLine("holding a");

      assertThat(job.cancel()).isTrue();

      worker.awaitLine("interrupted a");
      assertThat(job.state()).isEqualTo(JobState.RUNNING);
      worker.send("a");
      assertEnds(job, JobState.CANCELLED, 1);
    }
  }

  @OnEachStore
  void aJobCancelledAfterItsWorkerWasKilledDoesNotRunAgain(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Held("a"));
      ChildJvm killed = app.process();
      killed.awaitLine("holding a");
      killed.signal(Signal.KILL);

      assertThat(job.cancel()).isTrue();
      Local successor = app.local();

      assertEnds(job, JobState.CANCELLED, 1);
      assertThat(successor.said()).isEmpty();
    }
  }

  @OnEachStore
  void aPauseHoldsOneNamedQueueInAnotherProcessUntilItIsResumed(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobOptions mail = JobOptions.defaults().queue("mail");
      JobHandle running = app.queue.push(new Held("a"), mail);
      ChildJvm worker = app.process();
      worker.awaitLine("holding a");

      app.queue.admin().pause("mail");
      JobHandle paused = app.queue.push(new Quick("paused"), mail);
      worker.send("a");

      assertSucceedsAtFirstAttempt(running);
      assertSucceedsAtFirstAttempt(app.push(new Quick("elsewhere")));
      throughout(1, () -> assertThat(paused.state()).isEqualTo(JobState.READY));
      app.queue.admin().resume("mail");
      assertSucceedsAtFirstAttempt(paused);
    }
  }

  /** Workers write outcomes in the order that jobs end in, which must not deadlock with this. */
  @OnEachStore
  void cancellingInBulkWhileWorkersFinishTheSameJobsNeverFails(Stores store) throws Exception {
    try (Queue queue = new Database(store.newUrl(directory)).open()) {
      for (int round = 0; round < 20; round++) {
        // The last pushed runs first.
        queue.pushAtomically(
            jobs ->
                IntStream.range(0, 1000)
                    .forEach(
                        i -> jobs.push(new Parcel("any"), JobOptions.defaults().priority(-i))));
        while (queue.admin().count(JobState.READY) > 0) {
          queue.admin().cancelAll(JobFilter.in(JobState.RUNNING), total -> {});
        }
      }

      StoreFixture.patiently()
          .until(
              () ->
                  queue.admin().count(JobState.SUCCEEDED) + queue.admin().count(JobState.CANCELLED)
                      == 20_000);
    }
  }
}
