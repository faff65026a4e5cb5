package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Proxy;
import dev.siding.stores.BreakableStore.OnPostgres;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.Stage.Held;
import dev.siding.stores.Stage.Quick;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

class OutageTest {
  private static final String QUICK_TO_GIVE_UP = "siding.push-timeout=2s";

  @TempDir Path directory;

  @OnEachStore
  void anOutcomeIsWrittenAfterAnOutageAndNothingIsTakenFromLivingWorkers(Stores store)
      throws Exception {
    try (BreakableStore broken = BreakableStore.of(store, directory);
        Deployment app = new Deployment(store, broken.url())) {
      JobHandle ending = app.push(new Held("ending"));
      JobHandle lasting = app.push(new Held("lasting"));
      // A longer lease than the rival's leaves this worker the slower to come back.
      Local worker = app.local(QUICK_TO_GIVE_UP, "siding.lease=4s");
      worker.awaitLine("holding ending");
      worker.awaitLine("holding lasting");
      Local rival = app.local(QUICK_TO_GIVE_UP, "siding.lease=1s");

      broken.goAway();
      worker.stage().release("ending");
      worker.awaitLine("ran ending");
      throughout(3, () -> assertThat(worker.said()).hasSize(3));
      broken.comeBack();

      assertSucceedsAtFirstAttempt(ending);
      throughout(3, () -> assertThat(worker.said()).hasSize(3));
      worker.stage().release("lasting");
      assertSucceedsAtFirstAttempt(lasting);
      assertThat(rival.said()).isEmpty();
    }
  }

  @OnEachStore
  void aPushDuringAnOutageStoresNothingAndWorkResumesAfterIt(Stores store) throws Exception {
    try (BreakableStore broken = BreakableStore.of(store, directory);
        Deployment app = new Deployment(store, broken.url())) {
      Local worker = app.local(QUICK_TO_GIVE_UP);
      assertSucceedsAtFirstAttempt(app.push(new Quick("before")));

      broken.goAway();
      assertRefusesPushes(worker.queue());
      broken.comeBack();

      assertResumes(app, worker);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void workersBackOffFromAReadOnlyServerAndResumeByThemselves() throws Exception {
    try (OnPostgres broken = OnPostgres.launch();
        Deployment app = new Deployment(Stores.POSTGRES, broken.url());
        Connection admin = Sql.connect(app.url)) {
      JobHandle job = app.push(new Held("before"));
      Local worker = app.local(QUICK_TO_GIVE_UP);
      worker.awaitLine("holding before");
      Sql.execute(admin, "SET default_transaction_read_only = off");

      setReadOnly(admin, "on");
      eventually().until(() -> refusedWrites(broken) > 0);
      worker.stage().release("before");
      assertRefusesPushes(worker.queue());
      long refused = refusedWrites(broken);
      throughout(1, () -> assertThat(job.state()).isEqualTo(JobState.RUNNING));
      assertThat(refusedWrites(broken) - refused).isBetween(1L, 60L);
      setReadOnly(admin, "off");

      assertSucceedsAtFirstAttempt(job);
      assertResumes(app, worker);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void queriesAndTheListenerTimeOutAndReconnectWhenPacketsAreDropped() throws Exception {
    try (Postgres server = Postgres.launch("log_statement = all");
        Proxy network = new Proxy(server.port());
        Deployment app = new Deployment(Stores.POSTGRES, server.newDatabase())) {
      Local worker = app.local(QUICK_TO_GIVE_UP, "siding.url=" + network.route(app.url));
      assertSucceedsAtFirstAttempt(app.push(new Quick("before")));
      long listens = logged(server, ": LISTEN");

      network.blackHole();
      assertRefusesPushes(worker.queue());
      assertThatThrownBy(() -> worker.queue().admin().count(JobState.READY))
          .isInstanceOf(QueueException.class);
      network.heal();

      assertResumes(app, worker);
      eventually().until(() -> logged(server, ": LISTEN") > listens);
    }
  }

  private static long logged(Postgres server, String text) {
    return server.log().stream().filter(line -> line.contains(text)).count();
  }

  private static void setReadOnly(Connection admin, String value) throws SQLException {
    Sql.execute(admin, "ALTER SYSTEM SET default_transaction_read_only = " + value);
    Sql.execute(admin, "SELECT pg_reload_conf()");
  }

  private static long refusedWrites(OnPostgres store) {
    return logged(store.server(), "read-only transaction");
  }

  private static void assertRefusesPushes(Queue queue) {
    assertThatThrownBy(() -> queue.push(new Quick("during"))).isInstanceOf(PushException.class);
  }

  private static void assertResumes(Deployment app, Local worker) {
    assertSucceedsAtFirstAttempt(app.push(new Quick("after")));
    assertThat(worker.said())
        .filteredOn(line -> line.startsWith("ran"))
        .containsExactly("ran before", "ran after");
  }
}
