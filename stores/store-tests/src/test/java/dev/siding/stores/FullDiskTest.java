package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.stores.BreakableStore.OnPostgres;
import dev.siding.stores.Deployment.Local;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class FullDiskTest {
  @TempDir Path directory;

  record Bulky(String filling) implements Job {
    @Override
    public void run() {
      JobControl.current().say("ran");
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aFullSqliteFileFailsThePushAndWorkGoesOnWhenSpaceIsFreed() throws Throwable {
    String url = Stores.SQLITE.newUrl(directory);
    Sql.execute(url, "CREATE TABLE ballast AS SELECT zeroblob(4000000) AS bytes");

    fillThenFreeSpace(
        Stores.SQLITE,
        url + "?max_page_count=2000",
        "disk is full",
        () -> Sql.execute(url, "DROP TABLE ballast"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  @Execution(ExecutionMode.CONCURRENT)
  void aServerThatCannotGrowItsFilesFailsThePushAndWorkGoesOnWhenItCan() throws Throwable {
    try (OnPostgres store = OnPostgres.launch()) {
      // Just above the size of a segment of the write-ahead log, so that a table is first to fail.
      store.server().limitFileSize("17000000");

      fillThenFreeSpace(
          Stores.POSTGRES,
          store.url(),
          "could not extend file",
          () -> store.server().limitFileSize("unlimited"));
    }
  }

  private static void fillThenFreeSpace(
      Stores store, String url, String reason, Executable freeSpace) throws Throwable {
    byte[] noise = new byte[300_000];
    new Random(1).nextBytes(noise);
    Job bulky = new Bulky(Base64.getEncoder().encodeToString(noise));
    try (Deployment app = new Deployment(store, url)) {
      List<JobHandle> taken = new ArrayList<>();
      assertThatThrownBy(() -> Stream.generate(() -> app.push(bulky)).limit(99).forEach(taken::add))
          .isInstanceOf(PushException.class)
          .hasMessageContainingAll("stored nothing", reason);
      assertThat(app.queue.admin().count(JobState.READY)).isPositive().isEqualTo(taken.size());
      Local worker = app.local();

      freeSpace.execute();
      taken.add(app.push(bulky));

      taken.forEach(Deployment::assertSucceedsAtFirstAttempt);
      assertThat(worker.said()).hasSameSizeAs(taken);
    }
  }
}
