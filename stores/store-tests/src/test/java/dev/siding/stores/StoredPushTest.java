package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Futures;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredPushTest extends StoreFixture {
  private static final Parcel POISON = new Parcel("poison");

  @OnEachStore
  void aPushIsCommittedWhenItReturnsAndOutlivesItsQueue(Stores store) throws Exception {
    Database database = empty(store);
    String id;
    try (Queue pusher = database.pusher()) {
      id = new Parcel("kept").pushTo(pusher).id();
      assertThat(database.jobIds()).containsExactly(id);
    }
    try (Queue worker = database.open()) {
      assertThat(worker.find(id).orElseThrow().await(MAX_WAIT)).isEqualTo(SUCCEEDED);
    }
  }

  @OnSqlStores
  void aPushThatTheDatabaseRejectsFailsNoOtherInItsCommit(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.open("siding.workers=0", "siding.push-timeout=60s");
        Connection obstacle = database.begin()) {
      rejectPoison(database, store);
      Database.run(
          obstacle, store == Stores.SQLITE ? "DELETE FROM siding_jobs" : "LOCK siding_jobs");
      List<FutureTask<String>> good = new ArrayList<>();
      for (Parcel parcel : Parcel.many(4)) {
        good.add(startPush(queue, parcel));
      }
      FutureTask<String> bad = startPush(queue, POISON);

      obstacle.rollback();

      assertThatThrownBy(bad::get)
          .cause()
          .isInstanceOf(PushException.class)
          .hasMessageContaining("stored nothing");
      List<String> ids = good.stream().map(Futures::getUnchecked).toList();
      assertThat(database.jobIds()).hasSameElementsAs(ids);
    }
  }

  /** Returns once the push waits: for the database, or for the commit before its own. */
  private static FutureTask<String> startPush(Queue queue, Parcel parcel) {
    FutureTask<String> push = new FutureTask<>(() -> parcel.pushTo(queue).id());
    Thread thread = new Thread(push);
    thread.start();
    patiently().until(() -> Arrays.toString(thread.getStackTrace()).contains("Committer.share"));
    return push;
  }

  @OnSqlStores
  void aLongPushAllWhoseLastJobIsRejectedStoresNothing(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.pusher()) {
      rejectPoison(database, store);

      assertThatThrownBy(
              () -> queue.pushAll(Iterables.concat(Parcel.many(12_000), List.of(POISON))))
          .isInstanceOfSatisfying(PushException.class, e -> assertThat(e.taken()).isZero());
      assertThat(database.jobIds()).isEmpty();
    }
  }

  @OnEachStore
  void aPushAllWithAnUnstorableJobStoresNothing(Stores store) throws Exception {
    Database database = empty(store);
    try (Queue queue = database.pusher()) {
      assertThatThrownBy(() -> queue.pushAll(List.<Job>of(new Parcel("fine"), () -> {})))
          .isInstanceOf(PushException.class);
      assertThat(database.jobIds()).isEmpty();
    }
  }

  /** Stretches of up to 90 jobs have one priority, and each job has meta of its own. */
  record Mixed(int number) implements Job {
    @Override
    public JobOptions options() {
      return JobOptions.defaults().priority((int) Math.sqrt(number) + 1).meta("n", "" + number);
    }

    @Override
    public void run() {}
  }

  @OnEachStore
  void eachJobOfAMixedListKeepsWhatIsItsOwn(Stores store) throws Exception {
    List<Mixed> jobs = IntStream.range(1000, 2000).mapToObj(Mixed::new).toList();
    try (Queue queue = empty(store).pusher()) {
      queue.pushAll(jobs);

      assertThat(queue.admin().list(JobFilter.in(JobState.READY).limit(1000)).jobs())
          .map(job -> job.arguments() + job.options().priority() + job.meta())
          .isEqualTo(
              jobs.stream()
                  .map(
                      job ->
                          "{\"number\":"
                              + job.number
                              + "}"
                              + job.options().priority()
                              + job.options().meta())
                  .toList());
    }
  }

  private static void rejectPoison(Database database, Stores store) throws SQLException {
    database.run(
        store == Stores.SQLITE
            ? """
            CREATE TRIGGER picky BEFORE INSERT ON siding_jobs WHEN new.payload LIKE '%poison%'
            BEGIN SELECT RAISE(ABORT, 'poison'); END
            """
            : "ALTER TABLE siding_jobs ADD CHECK (payload NOT LIKE '%poison%')");
  }

  /** A plain push is one statement. One for a set time is a transaction. */
  @ParameterizedTest
  @CsvSource({"INSERT 0 1,", "COMMIT, 2100-01-01T00:00:00Z", "INSERT 0 1, 2100-01-01T00:00:00Z"})
  void aPushWhoseReplyIsLostIsStoredOnce(String reply, Instant at) throws Exception {
    Database database = empty(Stores.POSTGRES);
    try (Proxy proxy = new Proxy(Postgres.shared().port());
        Queue queue = new Database(proxy.route(database.url())).pusher()) {
      proxy.dropReply(reply);

      JobHandle job =
          queue.push(
              new Parcel("once"),
              at == null ? JobOptions.defaults() : JobOptions.defaults().at(at));

      assertThat(proxy.droppedReplies()).isOne();
      assertThat(database.jobIds()).containsExactly(job.id());
    }
  }

  @Test
  void aPushThatGetsNoReplyGivesTheIdToLookFor() throws Exception {
    Database database = empty(Stores.POSTGRES);
    try (Proxy proxy = new Proxy(Postgres.shared().port());
        Queue queue =
            new Database(proxy.route(database.url()))
                .open("siding.workers=0", "siding.push-timeout=1s")) {
      proxy.dropReply("INSERT 0 1", proxy::blackHole);

      PushException thrown =
          catchThrowableOfType(PushException.class, () -> queue.push(new Parcel("unsure")));

      String id = thrown.unknownId().orElseThrow();
      assertThat(thrown).hasMessageContainingAll("unknown", id);
      assertThat(database.jobIds()).containsExactly(id);
      proxy.heal();
      patiently()
          .ignoreExceptionsInstanceOf(QueueException.class)
          .until(() -> queue.find(id).isPresent());
    }
  }
}
