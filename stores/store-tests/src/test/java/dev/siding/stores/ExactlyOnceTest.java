package dev.siding.stores;

import static com.google.common.base.Preconditions.checkState;
import static dev.siding.stores.Deployment.assertEnds;
import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.fixtures.ChildJvm;
import dev.siding.fixtures.ChildJvm.Signal;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Quick;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class ExactlyOnceTest {
  @TempDir Path directory;

  /** The points at which a payment can be held. */
  enum Point {
    BEFORE_WRITING,
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  record Pay(String url, Point holdAt) implements Job {
    @Override
    public void run() throws SQLException {
      reach(Point.BEFORE_WRITING);
      try (Connection transaction = pay(url)) {
        reach(Point.BEFORE_COMMIT);
        transaction.commit();
      } catch (QueueException e) {
        JobControl.current().say("refused: " + e.getMessage());
        throw e;
      }
      reach(Point.AFTER_COMMIT);
    }

    private void reach(Point point) {
      if (point == holdAt) {
        JobControl.current().holdStubbornly("pay");
      }
    }
  }

  /** Throws after ending its first transaction, and commits any later one. */
  record Stumble(String url, boolean commitsFirst) implements Job {
    @Override
    public void run() throws SQLException {
      boolean first = JobContext.current().attempt() == 1;
      try (Connection transaction = pay(url)) {
        if (first && !commitsFirst) {
          transaction.rollback();
        } else {
          transaction.commit();
        }
      }
      checkState(!first, "stumbled");
    }
  }

  record Forgetful(String url) implements Job {
    static final CompletableFuture<Connection> LEFT_OPEN = new CompletableFuture<>();

    @Override
    public void run() throws SQLException {
      LEFT_OPEN.complete(pay(url));
    }
  }

  /** Returns the transaction, which has yet to be committed. */
  private static Connection pay(String url) throws SQLException {
    Connection transaction = Sql.connect(url);
    try {
      transaction.setAutoCommit(false);
      Sql.execute(transaction, "INSERT INTO payments VALUES (1)");
      JobContext.current().succeedWithin(transaction);
      return transaction;
    } catch (RuntimeException e) {
      transaction.close();
      throw e;
    }
  }

  private Deployment shop(Stores store) throws SQLException {
    Deployment app = new Deployment(store, directory);
    Sql.execute(app.url, "CREATE TABLE payments (amount integer)");
    return app;
  }

  private static List<Integer> payments(Deployment app) throws SQLException {
    return Sql.numbers(app.url, "SELECT amount FROM payments");
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aJobKilledBeforeItsCommitRunsAgainAndWritesOnce(Stores store) throws Exception {
    assertThat(successorsOutputAfterKill(store, Point.BEFORE_COMMIT))
        .containsExactly("holding pay");
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aJobKilledAfterItsCommitHasSucceededAndDoesNotRunAgain(Stores store) throws Exception {
    assertThat(successorsOutputAfterKill(store, Point.AFTER_COMMIT)).isEmpty();
  }

  private List<String> successorsOutputAfterKill(Stores store, Point point) throws Exception {
    try (Deployment app = shop(store)) {
      JobHandle job = app.push(new Pay(app.url, point));
      ChildJvm killed = app.process();
      killed.awaitLine("holding pay");

      killed.signal(Signal.KILL);
      Local successor = app.local();
      successor.control().release("pay");

      assertSucceedsAtFirstAttempt(job);
      assertThat(payments(app)).hasSize(1);
      return successor.said();
    }
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aThawedJobThatWasTakenOverIsRefusedItsCommit(Stores store) throws Exception {
    try (Deployment app = shop(store)) {
      JobHandle job = app.push(new Pay(app.url, Point.BEFORE_WRITING));
      ChildJvm frozen = app.process();
      frozen.awaitLine("holding pay");
      app.freeze(frozen);
      Local successor = app.local();
      successor.awaitLine("holding pay");

      frozen.send("pay");
      frozen.signal(Signal.CONT);
      assertThat(frozen.awaitLine("refused")).contains(job.id(), "Roll the transaction back");
      successor.control().release("pay");

      assertSucceedsAtFirstAttempt(job);
      assertThat(payments(app)).hasSize(1);
    }
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aJobFrozenJustBeforeItsCommitIsNotRunBesideItsTransaction(Stores store) throws Exception {
    try (Deployment app = shop(store)) {
      JobHandle job = app.push(new Pay(app.url, Point.BEFORE_COMMIT));
      ChildJvm frozen = app.process();
      frozen.awaitLine("holding pay");
      frozen.signal(Signal.STOP);
      // On SQLite even starting waits for the frozen transaction.
      CompletableFuture<Local> successor =
          CompletableFuture.supplyAsync(
              () -> app.local("siding.push-timeout=60s"), work -> new Thread(work).start());

      throughout(3, () -> assertThat(job.state()).isEqualTo(JobState.RUNNING));
      frozen.send("pay");
      frozen.signal(Signal.CONT);

      assertSucceedsAtFirstAttempt(job);
      assertThat(successor.join().said()).isEmpty();
      assertThat(payments(app)).hasSize(1);
    }
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aSuccessThatIsRolledBackDoesNotCount(Stores store) throws Exception {
    assertStumbles(store, false, 2);
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aSuccessThatIsCommittedStandsThoughTheJobThenThrows(Stores store) throws Exception {
    assertStumbles(store, true, 1);
  }

  private void assertStumbles(Stores store, boolean commitsFirst, int attempts) throws Exception {
    try (Deployment app = shop(store)) {
      JobHandle job = app.push(new Stumble(app.url, commitsFirst));
      app.local();

      // A retry is made due at once, to spare the backoff.
      eventually()
          .until(() -> job.state() == JobState.SUCCEEDED || app.queue.admin().retry(job.id()));

      assertEnds(job, JobState.SUCCEEDED, attempts);
      assertThat(payments(app)).hasSize(1);
    }
  }

  @OnSqlStores
  @Execution(ExecutionMode.CONCURRENT)
  void aJobCancelledFromAnotherProcessIsRefusedItsCommit(Stores store) throws Exception {
    try (Deployment app = shop(store)) {
      JobHandle job = app.push(new Pay(app.url, Point.BEFORE_WRITING));
      Local worker = app.local();
      worker.awaitLine("holding pay");

      assertThat(job.cancel()).isTrue();
      worker.control().release("pay");

      assertEnds(job, JobState.CANCELLED, 1);
      assertThat(payments(app)).isEmpty();
    }
  }

  // On SQLite any open transaction that has written stops every other writer.
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aTransactionLeftOpenHoldsUpNoOtherOutcome() throws Exception {
    try (Deployment app = shop(Stores.POSTGRES)) {
      JobHandle job = app.push(new Forgetful(app.url));
      app.local("siding.workers=1");

      try (Connection open = Forgetful.LEFT_OPEN.get(60, TimeUnit.SECONDS)) {
        assertSucceedsAtFirstAttempt(app.push(new Quick("next")));
        assertThat(job.state()).isEqualTo(JobState.RUNNING);
        open.commit();
      }

      assertSucceedsAtFirstAttempt(job);
      assertThat(payments(app)).hasSize(1);
    }
  }
}
