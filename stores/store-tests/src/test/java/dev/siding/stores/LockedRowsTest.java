package dev.siding.stores;

import static dev.siding.JobState.READY;
import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Running.LATER;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a caller's open transaction holds on PostgreSQL stops only the work that depends on it. */
@Execution(ExecutionMode.CONCURRENT)
class LockedRowsTest {
  private Deployment app;
  private Database database;
  private Connection transaction;
  private Queue within;

  @BeforeEach
  void begin(@TempDir Path directory) throws SQLException {
    app = new Deployment(Stores.POSTGRES, directory);
    database = new Database(app.url);
    transaction = database.begin();
    within = app.queue.within(transaction);
  }

  @AfterEach
  void end() throws Exception {
    transaction.close();
    app.close();
  }

  private void lock(JobHandle job) throws SQLException {
    assertThat(
            Database.column(
                transaction, "SELECT id FROM siding_jobs WHERE id = " + job.id() + " FOR UPDATE"))
        .hasSize(1);
  }

  @Test
  void loweringTheLimitOfAJobThatItCoalescedWithStopsNothing() throws Exception {
    JobOptions wide = PLAIN.queue("index").concurrency("search", 5);
    app.queue.push(new Quick("oldest"), wide);
    app.queue.push(new Quick("older"), wide);
    JobHandle ready = app.queue.push(new Quick("ready"), wide.coalesce("product"));
    assertThat(within.push(new Quick("again"), wide.coalesce("product")).duplicate()).isTrue();
    app.queue.push(new Quick("direct"), wide.concurrency("search", 2));
    try (Connection other = database.begin()) {
      app.queue.within(other).push(new Quick("narrow"), wide.concurrency("search", 1));
      other.commit();
    }
    app.local("siding.queues=default");

    assertSucceedsAtFirstAttempt(
        app.queue.push(new Quick("unrelated"), PLAIN.delay(Duration.ofMillis(10))));
    eventually().until(() -> app.queue.admin().count(READY) == 1);
    transaction.commit();
    app.local();
    assertSucceedsAtFirstAttempt(ready);
  }

  @Test
  void aDueJobThatItHoldsMakesNoWorkerSpin() throws Exception {
    JobHandle due = app.queue.push(new Quick("due"), PLAIN.delay(Duration.ofMillis(1)));
    lock(due);
    try (SteppedStore stepped = SteppedStore.on(Stores.POSTGRES, app.url)) {
      stepped.onChange();
      // Returns only once it has nothing to try again at once.
      stepped.advance(Duration.ZERO);
    }
    app.local();
    assertSucceedsAtFirstAttempt(
        app.queue.push(new Quick("behind"), PLAIN.delay(Duration.ofMillis(10))));

    transaction.commit();
    assertSucceedsAtFirstAttempt(due);
  }

  @Test
  void aRunningJobThatItHoldsKeepsNoOtherOutcomeFromBeingWritten() throws Exception {
    Local worker = app.local();
    JobHandle running = app.push(new Held("a"));
    worker.awaitLine("holding a");
    lock(running);
    worker.control().release("a");
    worker.awaitLine("ran a");

    assertSucceedsAtFirstAttempt(app.push(new Quick("other")));
    transaction.commit();
    assertSucceedsAtFirstAttempt(running);
  }

  @Test
  void aWaitingJobThatItHoldsKeepsNeitherItsParentNorItsKeysHolderFromEnding() throws Exception {
    Local worker = app.local();
    JobHandle first = app.queue.push(new Held("a"), PLAIN.ordered("file"));
    JobHandle next = app.queue.push(new Quick("next"), PLAIN.ordered("file"));
    JobHandle child = app.queue.push(new Quick("child"), PLAIN.after(first));
    worker.awaitLine("holding a");
    lock(next);
    lock(child);
    worker.control().release("a");

    assertSucceedsAtFirstAttempt(first);
    transaction.commit();
    assertSucceedsAtFirstAttempt(next);
    assertSucceedsAtFirstAttempt(child);
  }

  @Test
  void aCallbackFollowsAJoinersRollbackHoweverManyOtherKeysThereAre() throws Exception {
    app.queue.pushAtomically(
        all ->
            IntStream.range(0, 2500)
                .forEach(
                    n -> all.push(new Parcel(""), PLAIN.queue("idle").concurrency("key " + n, 1))));
    app.queue.pushAtomically(
        all ->
            IntStream.range(0, 2500)
                .forEach(n -> all.push(new Parcel(""), LATER.unique("key " + n))));
    Local worker = app.local("siding.queues=default");
    List<JobHandle> members = new ArrayList<>();
    Batch batch =
        app.queue.pushBatch(
            contents -> {
              members.add(contents.push(new Held("member"), PLAIN));
              contents.onSuccess(new Quick("callback"));
            });
    within.push(new Quick("joiner"), PLAIN.batch(batch.id()));
    worker.control().release("member");
    assertSucceedsAtFirstAttempt(members.get(0));

    transaction.rollback();

    eventually().atMost(Duration.ofSeconds(20)).until(() -> worker.said().contains("ran callback"));
  }

  record Reporting(String url) implements Job {
    @Override
    public void run() throws Exception {
      JobContext job = JobContext.current();
      try (Connection own = new Database(url).begin()) {
        own.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        Database.column(own, "SELECT 1");
        job.result("half");
        job.progress(1, 2);
        job.step("first", () -> job.checkpoint("row 5"));
        job.progress(2, 2);
        job.result("whole");
        job.succeedWithin(own);
        own.commit();
      }
    }
  }

  @Test
  void progressAndCheckpointsDoNotFailASuccessAtRepeatableRead() {
    app.local();
    JobHandle job = app.queue.push(new Reporting(app.url), PLAIN.maxAttempts(1));

    assertSucceedsAtFirstAttempt(job);
    assertThat(job.info().result()).contains("whole");
    assertThat(job.info().progress()).contains(new JobInfo.Progress(2, 2));
  }
}
