package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.Proxy;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class KeysAcrossWorkersTest {
  private static final JobOptions ALONE = JobOptions.defaults().concurrency("account", 1);

  @TempDir Path directory;

  @OnServers
  void aWorkerThatIsCutOffInterruptsALimitedJobBeforeAnotherTakesItOver(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory);
        Proxy network = app.network()) {
      JobHandle job = app.queue.push(new Held("limited"), ALONE);
      Local cutOff = app.local("siding.url=" + network.route(app.url), "siding.push-timeout=2s");
      cutOff.awaitLine("holding limited");
      Local rival = app.local();

      network.blackHole();
      rival.awaitLine("holding limited");

      assertThat(cutOff.said()).containsExactly("holding limited", "interrupted limited");
      network.heal();
      rival.control().release("limited");
      assertThat(job.await(Deployment.MAX_WAIT)).isEqualTo(JobState.SUCCEEDED);
      assertSucceedsAtFirstAttempt(app.queue.push(new Quick("next"), ALONE));
    }
  }

  @OnEachStore
  void aPushThatRacesTheLastHoldersFinishIsNotLeftBlocked(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      Local worker = app.local();
      for (int round = 0; round < 30; round++) {
        JobOptions options = round % 2 == 0 ? ALONE : JobOptions.defaults().ordered("account");
        String name = "holder " + round;
        worker.queue().push(new Held(name), options);
        worker.awaitLine("holding " + name);

        worker.control().release(name);
        JobHandle racer = app.queue.push(new Quick("racer " + round), options);

        worker.awaitLine("ran racer " + round);
        assertSucceedsAtFirstAttempt(worker.queue().find(racer.id()).orElseThrow());
      }
    }
  }

  record Import() implements Job {
    @Override
    public void run() throws Exception {
      JobContext context = JobContext.current();
      context.step("download", new Quick("download"));
      context.step(
          "rows",
          () -> {
            for (int row = context.cursor().map(Integer::parseInt).orElse(0); row < 3; row++) {
              if (row == 2) {
                JobControl.current().hold("last row");
              }
              JobControl.current().say("row " + row);
              context.checkpoint(Integer.toString(row + 1));
            }
          });
    }
  }

  @OnEachStore
  void aDeployResumesAJobAtItsCheckpoint(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      JobHandle job = app.queue.push(new Import(), ALONE);
      ChildJvm old = app.process();
      old.awaitLine("holding last row");

      old.signal(ChildJvm.Signal.TERM);
      old.awaitExit();
      Local next = app.local();
      next.control().release("last row");

      assertSucceedsAtFirstAttempt(job);
      assertThat(old.stdout()).containsSubsequence("ran download", "row 0", "row 1");
      assertThat(next.said()).containsExactly("holding last row", "row 2");
    }
  }
}
