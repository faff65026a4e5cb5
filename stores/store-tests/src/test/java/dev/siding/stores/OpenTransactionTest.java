package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On PostgreSQL, since SQLite has one write lock, which any open transaction keeps from all. */
@Execution(ExecutionMode.CONCURRENT)
class OpenTransactionTest {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final JobOptions LIMITED = PLAIN.concurrency("account", 2);

  private Deployment app;
  private Local worker;
  private Connection transaction;
  private Queue within;

  @BeforeEach
  void begin(@TempDir Path directory) throws SQLException {
    app = new Deployment(Stores.POSTGRES, directory);
    // The cleanup, which ends a batch after a rollback, runs more often when history is short.
    worker = app.local("siding.keep-succeeded=20s", "siding.queues=default");
    transaction = new Database(app.url).begin();
    within = app.queue.within(transaction);
  }

  @AfterEach
  void end() throws Exception {
    transaction.close();
    app.close();
  }

  @Test
  void aUniqueKeyThatItHoldsDoesNotKeepThatKeysJobFromEnding() throws Exception {
    JobHandle first = hold(LIMITED.unique("report"));
    assertThat(within.push(new Quick("again"), LIMITED.unique("report")).duplicate()).isTrue();
    JobHandle fresh = within.push(new Quick("fresh"), LIMITED.unique("other"));

    finish(first);
    transaction.commit();

    assertSucceedsAtFirstAttempt(fresh);
    assertThat(app.queue.push(new Quick("later"), PLAIN.unique("report")).duplicate()).isFalse();
  }

  @Test
  void aPushThatWaitsForItsUniqueKeyHoldsUpNoOtherPush() throws Exception {
    JobHandle first = within.push(new Held("first"), PLAIN.unique("report"));
    FutureTask<JobHandle> rival =
        new FutureTask<>(() -> app.queue.push(new Quick("rival"), PLAIN.unique("report")));
    new Thread(rival).start();
    eventually()
        .until(
            () ->
                !new Database(app.url)
                    .column(
                        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND"
                            + " wait_event_type = 'Lock'")
                    .isEmpty());

    JobHandle other = app.queue.push(new Quick("other"), LIMITED.unique("other"));
    assertThat(rival).isNotDone();
    transaction.commit();

    assertThat(rival.get().id()).isEqualTo(first.id());
    assertSucceedsAtFirstAttempt(other);
    worker.control().release("first");
  }

  @Test
  void aJobThatItCoalescedWithWaitsForTheCommitWhileOthersRun() throws Exception {
    JobOptions options = LIMITED.queue("index").coalesce("product");
    JobHandle waiting = worker.queue().push(new Quick("index"), options);
    assertThat(within.push(new Quick("index"), options).id()).isEqualTo(waiting.id());

    app.local("siding.queues=index");
    assertSucceedsAtFirstAttempt(app.queue.push(new Quick("behind"), LIMITED.queue("index")));

    assertThat(waiting.state()).isEqualTo(JobState.READY);
    transaction.commit();
    assertSucceedsAtFirstAttempt(waiting);
  }

  @Test
  void aJobThatItWaitsForEndsMeanwhile() throws Exception {
    JobHandle parent = hold(LIMITED);
    JobHandle child = within.push(new Quick("child"), LIMITED.after(parent));

    finish(parent);
    transaction.commit();

    assertSucceedsAtFirstAttempt(child);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBatchThatItJoinsEndsOnlyAfterIt(boolean commits) throws Exception {
    List<JobHandle> members = new ArrayList<>();
    Batch batch =
        app.queue.pushBatch(
            contents -> {
              members.add(contents.push(new Held("first"), PLAIN));
              contents.onSuccess(new Quick("callback"));
            });
    within.push(new Quick("joiner"), PLAIN.batch(batch.id()));

    finish(members.get(0));
    assertThat(worker.said()).doesNotContain("ran callback");
    if (commits) {
      transaction.commit();
    } else {
      transaction.rollback();
    }

    worker.awaitLine("ran callback");
    assertThat(batch.progress().succeeded()).isEqualTo(commits ? 2 : 1);
    assertThat(worker.said()).containsOnlyOnce("ran callback").endsWith("ran callback");
  }

  @Test
  void itsOrderedJobsAreNotOvertakenByOnesPushedAfterTheCommit() throws Exception {
    JobOptions ordered = PLAIN.ordered("file");
    List<String> expected = new ArrayList<>();
    for (int round = 0; round < 10; round++) {
      within.push(new Quick("within " + round), ordered);
      transaction.commit();
      worker.queue().push(new Quick("after " + round), ordered);
      expected.addAll(List.of("ran within " + round, "ran after " + round));
    }

    worker.awaitLine("ran after 9");

    assertThat(worker.said()).isEqualTo(expected);
  }

  private JobHandle hold(JobOptions options) {
    JobHandle job = app.queue.push(new Held("first"), options);
    worker.awaitLine("holding first");
    return job;
  }

  /** Sees that the held job ends, and that another can be pushed and run. */
  private void finish(JobHandle held) {
    worker.control().release("first");
    assertSucceedsAtFirstAttempt(held);
    assertSucceedsAtFirstAttempt(app.queue.push(new Quick("other"), LIMITED.unique("unrelated")));
  }
}
