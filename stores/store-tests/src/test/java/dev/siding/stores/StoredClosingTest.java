package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import dev.siding.stores.JobControl.Stubborn;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.io.TempDir;

class StoredClosingTest {
  private static final String NO_HURRY = "siding.shutdown-timeout=5m";

  @TempDir Path directory;

  /** Outlasts the start of closing, and then pushes another job. */
  record Lingering() implements Job {
    @Override
    public void run() throws InterruptedException {
      JobContext context = JobContext.current();
      JobControl.current().say("lingering");
      while (!context.closing()) {
        Thread.sleep(10);
      }
      JobControl.current().hold("last words");
      context.queue().push(new Quick("sequel"));
    }
  }

  record Exiting() implements Job {
    @Override
    @SuppressWarnings("SystemExitOutsideMain")
    public void run() {
      System.exit(3);
    }
  }

  @OnEachStore
  void onSigtermARunningJobKeepsItsLeaseAndFinishesAndNoOtherStarts(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle running = app.push(new Lingering());
      ChildJvm worker = app.process(NO_HURRY);
      worker.awaitLine("lingering");

      worker.signal(Signal.TERM);
      worker.awaitLine("holding last words");
      JobHandle waiting = app.push(new Quick("waiting"));
      // It would recover the job, were the lease to lapse.
      app.local("siding.queues=other");
      throughout(2, () -> assertThat(running.state()).isEqualTo(JobState.RUNNING));
      worker.send("last words");

      assertThat(worker.awaitExit()).isEqualTo(143);
      assertThat(running.state()).isEqualTo(JobState.SUCCEEDED);
      assertUntouched(waiting);
      assertThat(app.queue.admin().count(JobState.READY)).isEqualTo(2);
    }
  }

  @OnEachStore
  void aJobInterruptedAtTheTimeoutIsHandedBackThoughItWasOnItsLastAttempt(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.queue.push(new Held("a"), JobOptions.defaults().maxAttempts(1));
      ChildJvm worker = app.process("siding.lease=1m");
      worker.awaitLine("holding a");

      worker.signal(Signal.TERM);

      assertThat(worker.awaitExit()).isEqualTo(143);
      assertThat(worker.stdout()).contains("interrupted a");
      assertUntouched(job);
      app.local().control().release("a");
      assertSucceedsAtFirstAttempt(job);
    }
  }

  @OnEachStore
  void closingAmidABacklogHandsBackWhatWasClaimedAhead(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      app.queue.pushAll(Collections.nCopies(500, new Quick("a")));
      app.queue.pushAll(Collections.nCopies(500, new Held("b")));
      Local worker = app.local("siding.workers=1", "siding.lease=1m");
      worker.awaitLine("holding b");

      worker.queue().close();

      assertThat(app.queue.admin().count(JobState.SUCCEEDED)).isEqualTo(500);
      assertThat(app.queue.admin().list(JobFilter.in(JobState.READY).limit(1000)).jobs())
          .hasSize(500)
          .allMatch(job -> job.attempts() == 0);
    }
  }

  @OnEachStore
  void aJobThatIgnoresTheInterruptKeepsItsClaimUntilItReturns(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Stubborn("a"));
      Local worker = app.local();
      worker.awaitLine("holding a");
      Local successor = app.local();
      successor.control().release("a");

      worker.queue().close();

      worker.awaitLine("interrupted a");
      throughout(2, () -> assertThat(successor.said()).isEmpty());
      worker.control().release("a");
      assertSucceedsAtFirstAttempt(job);
    }
  }

  @OnEachStore
  void systemExitInAJobEndsTheProcessWithItsCodeAndTheJobIsKept(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.push(new Exiting());

      assertThat(app.process(NO_HURRY).awaitExit()).isEqualTo(3);

      app.local("siding.queues=other");
      eventually().untilAsserted(() -> assertUntouched(job));
    }
  }

  private static void assertUntouched(JobHandle job) {
    JobInfo info = job.info();
    assertThat(info.state()).isEqualTo(JobState.READY);
    assertThat(info.attempts()).isZero();
    assertThat(info.errors()).isEmpty();
  }
}
