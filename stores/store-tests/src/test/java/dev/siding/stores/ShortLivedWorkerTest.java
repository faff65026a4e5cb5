package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.io.TempDir;

class ShortLivedWorkerTest {
  private static final Duration LIFE = Duration.ofMillis(400);

  @TempDir Path directory;

  @OnEachStore
  void workersThatEachExitWithinALeaseRecoverAJobOnceTheyHaveWatchedForAWholeOne(Stores store)
      throws Exception {
    try (Deployment app = new Deployment(store, directory);
        FakeWorkers fake = new FakeWorkers(app)) {
      JobHandle job = app.push(new Quick("lost"));
      fake.claimAndFallSilent(1, Deployment.LEASE);
      assertThat(app.queue.admin().why(job.id())).contains("fallen silent");
      assertThat(app.queue.admin().trouble()).singleElement().asString().contains("fallen silent");
      Stopwatch watched = Stopwatch.createUnstarted();

      for (int life = 0; life < 30 && job.state() == JobState.RUNNING; life++) {
        watched.start();
        Local worker = app.local("siding.lease=10s");
        throughout(LIFE, () -> assertThat(app.queue.admin().workers()).isNotEmpty());
        worker.queue().close();
        watched.stop();
        // For all that the next worker knows, the store is away meanwhile.
        throughout(LIFE, () -> assertThat(app.queue.admin().workers()).hasSizeLessThan(2));
      }

      assertThat(job.state()).isNotEqualTo(JobState.RUNNING);
      assertThat(watched.elapsed()).isGreaterThan(Deployment.LEASE);
      app.local();
      assertSucceedsAtFirstAttempt(job);
      eventually().until(() -> !new Database(app.url).keyNames().contains("silences"));
    }
  }
}
