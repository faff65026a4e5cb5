package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static dev.siding.stores.Deployment.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobHandle;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Proxy;
import dev.siding.fixtures.Redis;
import dev.siding.stores.BreakableStore.OnPostgres;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Held;
import dev.siding.stores.JobControl.Quick;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import redis.clients.jedis.Jedis;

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
      worker.control().release("ending");
      worker.awaitLine("ran ending");
      throughout(3, () -> assertThat(worker.said()).hasSize(3));
      broken.comeBack();

      assertSucceedsAtFirstAttempt(ending);
      throughout(3, () -> assertThat(worker.said()).hasSize(3));
      worker.control().release("lasting");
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
      Sql.execute(admin, "SET default_transaction_read_only = off");
      assertBacksOffAndResumes(
          app,
          () -> setReadOnly(admin, "on"),
          () -> setReadOnly(admin, "off"),
          () -> logged(broken.server(), "read-only transaction"));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void workersBackOffFromADemotedRedisAndResumeByThemselves() throws Exception {
    try (Redis server = Redis.launch();
        Deployment app = new Deployment(Stores.REDIS, server.newDatabase());
        ServerSocket silentPrimary = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Jedis admin = new Jedis(URI.create(app.url))) {
      assertBacksOffAndResumes(
          app,
          () ->
              admin.replicaof(
                  silentPrimary.getInetAddress().getHostAddress(), silentPrimary.getLocalPort()),
          admin::replicaofNoOne,
          () -> counted(admin, "errorstat_READONLY:count"));
    }
  }

  private static void assertBacksOffAndResumes(
      Deployment app,
      ThrowingCallable forbidWrites,
      ThrowingCallable allowWrites,
      LongSupplier refusedWrites) {
    JobHandle job = app.push(new Held("before"));
    Local worker = app.local(QUICK_TO_GIVE_UP);
    worker.awaitLine("holding before");

    assertThatCode(forbidWrites).doesNotThrowAnyException();
    eventually().until(() -> refusedWrites.getAsLong() > 0);
    worker.control().release("before");
    assertRefusesPushes(worker.queue());
    long refused = refusedWrites.getAsLong();
    throughout(1, () -> assertThat(job.state()).isEqualTo(JobState.RUNNING));
    assertThat(refusedWrites.getAsLong() - refused).isBetween(1L, 60L);
    assertThatCode(allowWrites).doesNotThrowAnyException();

    assertSucceedsAtFirstAttempt(job);
    assertResumes(app, worker);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void queriesAndTheListenerTimeOutAndReconnectWhenPacketsAreDropped() throws Exception {
    try (Postgres server = Postgres.launch("log_statement = all");
        Deployment app = new Deployment(Stores.POSTGRES, server.newDatabase())) {
      assertReconnectsAfterABlackHole(app, () -> logged(server, ": LISTEN"));
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void scriptsAndTheSubscriberTimeOutAndReconnectWhenPacketsAreDropped() throws Exception {
    try (Redis server = Redis.launch();
        Deployment app = new Deployment(Stores.REDIS, server.newDatabase());
        Jedis admin = new Jedis(URI.create(app.url))) {
      assertReconnectsAfterABlackHole(app, () -> counted(admin, "cmdstat_subscribe:calls"));
    }
  }

  private static void assertReconnectsAfterABlackHole(Deployment app, LongSupplier listens)
      throws IOException {
    try (Proxy network = app.network()) {
      Local worker = app.local(QUICK_TO_GIVE_UP, "siding.url=" + network.route(app.url));
      assertSucceedsAtFirstAttempt(app.push(new Quick("before")));
      long before = eventually().until(listens::getAsLong, count -> count > 0);

      network.blackHole();
      assertRefusesPushes(worker.queue());
      assertThatThrownBy(() -> worker.queue().admin().count(JobState.READY))
          .isInstanceOf(QueueException.class);
      network.heal();

      assertResumes(app, worker);
      eventually().until(() -> listens.getAsLong() > before);
      worker.queue().close();
    }
  }

  private static long counted(Jedis admin, String statistic) {
    Matcher count = Pattern.compile(statistic + "=(\\d+)").matcher(admin.info("everything"));
    return count.find() ? Long.parseLong(count.group(1)) : 0;
  }

  private static long logged(Postgres server, String text) {
    return server.log().stream().filter(line -> line.contains(text)).count();
  }

  private static void setReadOnly(Connection admin, String value) throws SQLException {
    Sql.execute(admin, "ALTER SYSTEM SET default_transaction_read_only = " + value);
    Sql.execute(admin, "SELECT pg_reload_conf()");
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
