package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.fixtures.Postgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** One application's jobs never end up in another's tables. */
@Execution(ExecutionMode.CONCURRENT)
class TwoApplicationsTest extends StoreFixture {
  private static final String ELSEWHERE = "leads to another database";

  record SucceedsWithin() implements Job {
    @Override
    public void run() throws SQLException {
      try (Connection transaction = JobContext.current().service(Database.class).begin()) {
        JobContext.current().succeedWithin(transaction);
        transaction.commit();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop,public", "absent,public"})
  void tablesFurtherAlongThePathAreUsedOnlyIfTheSettingNamesThem(String path) throws Exception {
    Database database = empty(Stores.POSTGRES);
    database.run("CREATE SCHEMA shop");
    database.pusher().close();
    Database shop = new Database(database.url() + "&currentSchema=" + path);

    assertThatThrownBy(shop::pusher)
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("siding.schema", "public", path.replace(",public", ""));
    try (Queue queue = shop.open("siding.workers=0", "siding.schema=public")) {
      assertThat(List.of(new Parcel("chosen").pushTo(queue).id())).isEqualTo(database.jobIds());
    }
  }

  @Test
  void tablesInTheFirstSchemaOfThePathNeedNoSetting() throws Exception {
    Database database = empty(Stores.POSTGRES);
    database.run("CREATE SCHEMA \"The Shop\"");
    String id;
    try (Queue queue = new Database(database.url() + "&currentSchema=%22The Shop%22").pusher()) {
      id = new Parcel("first").pushTo(queue).id();
    }
    database.pusher().close();

    try (Queue queue =
        new Database(database.url() + "&currentSchema=%22The Shop%22,public").pusher()) {
      assertThat(queue.find(id).orElseThrow().info().arguments()).contains("first");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop", "It's \"the\" shop?; $1 \\ siding_jobs --"})
  void aSchemaIsCreatedAndHoldsAllOfItsQueue(String schema) throws Exception {
    Database database = empty(Stores.POSTGRES);
    database.pusher().close();
    try (Queue queue = database.open("siding.schema=" + schema);
        Connection transaction = database.begin()) {
      queue.pushAll(Parcel.many(300));
      JobOptions keyed = JobOptions.defaults().unique("one").concurrency("all", 1);
      JobHandle joined = queue.within(transaction).push(new Parcel("joined"), keyed);
      transaction.commit();

      assertThat(joined.await(MAX_WAIT)).isEqualTo(SUCCEEDED);
      patiently().until(() -> queue.admin().count(SUCCEEDED) == 301);
      assertThat(database.jobIds()).isEmpty();
      assertThat(database.keyNames()).isEmpty();
      assertThat(database.column("SELECT DISTINCT schemaname FROM pg_stat_user_tables"))
          .containsExactlyInAnyOrder("public", schema);
    }
  }

  @Test
  void twoSchemasShareNoLocksAndNoNotifications() throws Exception {
    Database database = empty(Stores.POSTGRES);
    JobOptions limited = JobOptions.defaults().concurrency("all", 1);
    try (Queue other = database.pusher();
        Connection listener = database.connect();
        Connection locker = database.begin()) {
      Database.run(listener, "LISTEN siding");
      Database.column(
          locker,
          "SELECT pg_advisory_xact_lock(1936286825, lock_offset + stripe)"
              + " FROM siding_format, generate_series(0, 250) AS stripe");

      try (Queue shop = database.open("siding.workers=0", "siding.schema=shop")) {
        shop.push(new Parcel("shop"), limited.queue("shops"));
      }
      other.push(new Parcel("other"), JobOptions.defaults().queue("others"));

      var received = listener.unwrap(PGConnection.class).getNotifications(60_000);
      assertThat(received[0].getParameter()).contains("others");
    }
  }

  @Test
  void aSchemaThatCannotBeUsedIsRefused() {
    assertThatThrownBy(() -> empty(Stores.POSTGRES).open("siding.schema=" + "s".repeat(64)))
        .hasMessageContainingAll("siding.schema", "63");
    assertThatThrownBy(() -> empty(Stores.SQLITE).open("siding.schema=shop"))
        .hasMessageContainingAll("siding.schema", "file");
  }

  @OnSqlStores
  void aTransactionInAnotherDatabaseIsRefused(Stores store) throws Exception {
    Database other = empty(store);
    try (Queue queue = empty(store).pusher()) {
      assertRefusesToJoin(queue, other);
      other.pusher().close();
      assertRefusesToJoin(queue, other);
      assertThat(other.jobIds()).isEmpty();
    }
  }

  @OnSqlStores
  void aTransactionInACopyOfTheDatabaseIsRefused(Stores store) throws Exception {
    Database database = empty(store);
    database.pusher().close();
    Database copy;
    if (store == Stores.SQLITE) {
      database.run("VACUUM INTO '" + directory.resolve("copy.db") + "'");
      copy = new Database("jdbc:sqlite:" + directory.resolve("copy.db"));
    } else {
      String name = database.column("SELECT current_database()").get(0);
      copy = new Database(Postgres.shared().newDatabase("--template=" + name));
    }
    try (Queue queue = database.pusher()) {
      assertRefusesToJoin(queue, copy);
    }
  }

  private static void assertRefusesToJoin(Queue queue, Database other) throws SQLException {
    try (Connection transaction = other.begin()) {
      assertThatThrownBy(() -> queue.within(transaction).push(new Parcel("astray")))
          .isInstanceOf(QueueException.class)
          .hasMessageContaining(ELSEWHERE);
      assertThat(Database.column(transaction, "SELECT 1")).containsExactly("1");
      transaction.commit();
    }
  }

  @OnSqlStores
  void aJobCannotSucceedInAnotherDatabase(Stores store) {
    Database other = empty(store);
    other.pusher().close();
    try (Queue queue =
        Queues.builder()
            .properties(store.fresh(directory))
            .service(Database.class, other)
            .build()) {
      JobHandle job = queue.push(new SucceedsWithin(), JobOptions.defaults().maxAttempts(1));

      assertThat(job.await(MAX_WAIT)).isEqualTo(JobState.DEAD);
      assertThat(job.info().errors().toString()).contains(ELSEWHERE);
    }
  }

  @Test
  void theSameFileIsKnownByAnotherNameAndCheckingItBeginsNoRead() throws Exception {
    Path file = directory.resolve("jobs.db");
    Database database = new Database("jdbc:sqlite:" + file);
    try (Queue queue = database.pusher();
        Connection transaction =
            new Database("jdbc:sqlite:" + Files.createSymbolicLink(directory.resolve("a"), file))
                .begin()) {
      Queue within = queue.within(transaction);
      queue.push(new Parcel("between"));
      within.push(new Parcel("joined"));
      transaction.commit();

      assertThat(database.jobIds()).hasSize(2);
    }
  }
}
