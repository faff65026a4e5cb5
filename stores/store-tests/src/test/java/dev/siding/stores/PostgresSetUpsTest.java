package dev.siding.stores;

import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL with standbys, changing credentials, row security and old encodings. */
@Execution(ExecutionMode.CONCURRENT)
class PostgresSetUpsTest extends StoreFixture {
  private static void addRole(Database database, String name) throws SQLException {
    database.run(
        "CREATE USER %1$s PASSWORD 'horse'; GRANT ALL ON ALL TABLES IN SCHEMA public TO %1$s"
            .formatted(name));
  }

  private static HikariDataSource poolOf(Database database, String role) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(database.url().replace("?user=" + Postgres.USER, ""));
    pool.setUsername(role);
    pool.setPassword("horse");
    pool.setMaximumPoolSize(5);
    return pool;
  }

  private static List<String> sessionsOf(Database database, String role) throws SQLException {
    return database.column("SELECT pid FROM pg_stat_activity WHERE usename = '" + role + "'");
  }

  private Database withTables() {
    Database database = empty(Stores.POSTGRES);
    database.pusher().close();
    return database;
  }

  @Test
  void noPushFailsWhenTheOldRoleIsDroppedRightAfterARotation() throws Exception {
    Database database = withTables();
    addRole(database, "dropped");
    addRole(database, "successor");
    try (HikariDataSource pool = poolOf(database, "dropped");
        Queue queue = Queues.builder().dataSource(pool).build()) {
      queue.push(new Parcel("before"));

      awaitFull(pool);
      pool.getHikariConfigMXBean().setUsername("successor");
      pool.getHikariPoolMXBean().softEvictConnections();
      database.run("DROP OWNED BY dropped; DROP ROLE dropped");

      Parcel.many(20).forEach(queue::push);
      patiently().until(() -> queue.admin().count(SUCCEEDED) == 21);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void anIdleProcessGivesUpTheConnectionsThatItsPoolEvicts(int workers) throws Exception {
    Database database = withTables();
    String role = "evicted" + workers;
    addRole(database, role);
    try (HikariDataSource pool = poolOf(database, role)) {
      try (Queue queue =
          Queues.builder().dataSource(pool).properties(only("siding.workers", workers)).build()) {
        queue.push(new Parcel("before"));
        awaitFull(pool);
        List<String> old = sessionsOf(database, role);

        pool.getHikariPoolMXBean().softEvictConnections();

        patiently()
            .untilAsserted(
                () -> assertThat(sessionsOf(database, role)).doesNotContainAnyElementsOf(old));
        patiently().until(() -> borrowed(pool) == (workers == 0 ? 1 : 2));
      }
      patiently().until(() -> borrowed(pool) == 0);
    }
  }

  /** An eviction misses a connection that the pool is still opening. */
  private static void awaitFull(HikariDataSource pool) {
    patiently()
        .until(() -> pool.getHikariPoolMXBean().getTotalConnections() == pool.getMaximumPoolSize());
  }

  private static int borrowed(HikariDataSource pool) {
    return pool.getHikariPoolMXBean().getActiveConnections();
  }

  private static Properties only(String key, Object value) {
    Properties settings = new Properties();
    settings.setProperty(key, value.toString());
    return settings;
  }

  @Test
  void pushersAndWorkersFollowASwitchover() {
    try (Postgres first = Postgres.launch()) {
      String url = first.newDatabase();
      try (Postgres second = first.standby()) {
        Database both =
            new Database(
                url.replace(":" + first.port(), ":" + first.port() + ",127.0.0.1:" + second.port())
                    // Else the driver would avoid the first for a while, having seen it down.
                    + "&hostRecheckSeconds=0");
        try (Queue pusher = both.open("siding.workers=0", "siding.push-timeout=20s");
            Queue worker = both.open("siding.lease=2s")) {
          assertThat(new Parcel("before").pushTo(pusher).await(MAX_WAIT)).isEqualTo(SUCCEEDED);

          first.switchOverTo(second);

          assertThat(new Parcel("after").pushTo(pusher).await(MAX_WAIT)).isEqualTo(SUCCEEDED);
          assertThat(worker.admin().trouble()).isEmpty();
        }
      }
    }
  }

  @Test
  void aReadOnlyServerIsTroubleAndItsConnectionsLeaveTheApplicationsPool() throws Exception {
    Database database = withTables();
    addRole(database, "demoted");
    try (HikariDataSource pool = poolOf(database, "demoted");
        Queue queue =
            Queues.builder().dataSource(pool).properties(only("siding.workers", 0)).build()) {
      awaitFull(pool);
      // A role's setting reaches only new sessions, as a new primary does.
      database.run("ALTER ROLE demoted SET default_transaction_read_only = on");
      database.column(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'demoted'");
      patiently()
          .ignoreExceptionsInstanceOf(QueueException.class)
          .until(() -> queue.admin().trouble().toString().contains("read-only"));

      database.run("ALTER ROLE demoted RESET default_transaction_read_only");

      assertThat(List.of(new Parcel("after").pushTo(queue).id())).isEqualTo(database.jobIds());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPushThatWaitsForAStandbyIsNeverSaidToBeAbsent(boolean inTransaction) throws Exception {
    try (Postgres server =
        Postgres.launch("synchronous_standby_names = 'away'", "synchronous_commit = local")) {
      Database database = new Database(server.newDatabase());
      try (Queue queue = database.open("siding.workers=0", "siding.push-timeout=1s");
          Queue other = database.open("siding.workers=0", "siding.push-timeout=1s")) {
        reconfigure(database, "synchronous_commit", "on");
        JobOptions options =
            inTransaction ? JobOptions.defaults().unique("one") : JobOptions.defaults();

        String id =
            catchThrowableOfType(PushException.class, () -> queue.push(new Parcel("a"), options))
                .unknownId()
                .orElseThrow();

        assertThatThrownBy(() -> other.find(id))
            .isInstanceOf(QueueException.class)
            .hasMessageContaining("not known yet");
        assertThat(other.find("12345")).isEmpty();
        assertThat(other.admin().trouble().toString()).contains("synchronous standby");
        reconfigure(database, "synchronous_standby_names", "");
        assertThat(other.find(id)).isPresent();
      }
    }
  }

  private static void reconfigure(Database database, String name, String value) throws Exception {
    database.run("ALTER SYSTEM SET " + name + " = '" + value + "'");
    database.column("SELECT pg_reload_conf()");
    patiently().until(() -> database.column("SHOW " + name).contains(value));
  }

  @Test
  void aLongListIsPushedUnderRowSecurity() throws Exception {
    Database database = withTables();
    addRole(database, "secured");
    try (HikariDataSource pool = poolOf(database, "secured");
        Queue queue = Queues.builder().dataSource(pool).build()) {
      database.run(
          """
          ALTER TABLE siding_jobs ENABLE ROW LEVEL SECURITY;
          CREATE POLICY everything ON siding_jobs USING (true)
          """);

      queue.pushAll(Parcel.many(300));

      assertThat(database.jobIds()).hasSize(300);
    }
  }

  @Test
  void textIsCutBetweenCharactersInADatabaseWithNoEncoding() throws Exception {
    Database database =
        new Database(Postgres.shared().newDatabase("--encoding=SQL_ASCII", "--template=template0"));
    List<Parcel> parcels =
        Stream.of("é", "aé", "日", "a日", "😀", "a😀")
            .map(
                text ->
                    new Parcel(text + text.substring(text.startsWith("a") ? 1 : 0).repeat(40_000)))
            .toList();
    try (Queue queue = database.pusher();
        Queue utf8 = empty(Stores.POSTGRES).pusher();
        Connection transaction = database.begin()) {
      for (Queue each : List.of(queue.within(transaction), utf8)) {
        each.pushAll(parcels);
        each.push(new Parcel("café"), JobOptions.defaults().unique("é").meta("é", "é"));
      }
      transaction.commit();

      assertThat(listed(queue)).hasSize(7).isEqualTo(listed(utf8));
    }
  }

  private static List<String> listed(Queue queue) {
    return queue.admin().list(JobFilter.in(READY)).jobs().stream()
        .map(JobInfo::arguments)
        .map(text -> text.substring(0, Math.min(text.length(), 10_000)))
        .toList();
  }
}
