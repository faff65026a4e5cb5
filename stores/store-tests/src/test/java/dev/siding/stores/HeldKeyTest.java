package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Futures;
import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.admin.JobFilter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A caller's open transaction on PostgreSQL holds a key, and only what needs that key waits. */
@Execution(ExecutionMode.CONCURRENT)
class HeldKeyTest extends StoreFixture {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final JobOptions REPORT = PLAIN.unique("report");
  private static final JobOptions LATER = PLAIN.delay(Duration.ofHours(1));
  private static final int RIVALS = 20;

  private final HikariDataSource pool = new HikariDataSource();
  private Database database;
  private Connection transaction;

  record Report() implements Job {
    @Override
    public JobOptions options() {
      return REPORT;
    }

    @Override
    public void run() {}
  }

  @BeforeEach
  void begin() throws SQLException {
    database = empty(Stores.POSTGRES);
    transaction = database.begin();
  }

  @AfterEach
  void end() throws SQLException {
    transaction.close();
    pool.close();
  }

  private Queue open(boolean ownPool) {
    Properties settings = Stores.settings(database.url(), "siding.push-timeout=120s");
    if (ownPool) {
      return Queues.load(settings);
    }
    settings.remove("siding.url");
    pool.setJdbcUrl(database.url());
    pool.setMaximumPoolSize(5);
    return Queues.builder().properties(settings).dataSource(pool).build();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void manyPushesOfAUniqueKeyWaitWithoutConnections(boolean ownPool) throws Exception {
    try (Queue queue = open(ownPool)) {
      JobHandle first = queue.within(transaction).push(new Parcel("first"), LATER.unique("report"));

      assertThat(waitOut(queue, n -> () -> queue.push(new Parcel("rival"), REPORT).id()))
          .containsOnly(first.id());
    }
  }

  @Test
  void soDoPushesOfManyKeys() throws Exception {
    try (Queue queue = open(true)) {
      for (int n = 0; n < RIVALS; n++) {
        queue.within(transaction).push(new Parcel("first"), LATER.coalesce("" + n));
      }

      assertThat(
              waitOut(
                  queue,
                  n -> () -> queue.push(new Parcel("rival"), PLAIN.coalesce("" + n)).duplicate()))
          .containsOnly(true);
    }
  }

  @Test
  void soDoPushesThatJoinABatch() throws Exception {
    try (Queue queue = open(false)) {
      Batch batch = queue.pushBatch(contents -> contents.push(new Parcel("last"), LATER));
      JobOptions member = PLAIN.batch(batch.id());
      queue.within(transaction).push(new Parcel("first"), member);

      waitOut(queue, n -> () -> queue.push(new Parcel("rival"), member));

      patiently().until(() -> batch.progress().succeeded() == RIVALS + 1);
    }
  }

  @Test
  void soDoRetries() throws Exception {
    try (Queue queue = open(true)) {
      List<String> ids =
          IntStream.range(0, RIVALS)
              .mapToObj(n -> queue.push(new Parcel("old"), LATER.unique("report")))
              .filter(JobHandle::cancel)
              .map(JobHandle::id)
              .toList();
      queue.within(transaction).push(new Parcel("first"), LATER.unique("report"));

      assertThat(waitOut(queue, n -> () -> queue.admin().retry(ids.get(n)))).containsOnly(false);
    }
  }

  /** Starts the rivals, sees other work go on beside them, commits, and returns their results. */
  private <T> List<T> waitOut(Queue queue, IntFunction<Callable<T>> rival) throws Exception {
    List<FutureTask<T>> rivals =
        IntStream.range(0, RIVALS).mapToObj(n -> new FutureTask<>(rival.apply(n))).toList();
    rivals.forEach(task -> new Thread(task).start());
    try (Connection observer = database.connect()) {
      patiently().until(() -> waitingSessions(observer) > 0);
      // Each may try once before it knows that its key is held.
      patiently().during(Duration.ofMillis(1500)).until(() -> waitingSessions(observer) <= 1);
      for (int n = 0; n < 5; n++) {
        JobHandle other = queue.push(new Parcel("other"), PLAIN.unique("other " + n));
        assertThat(other.await(MAX_WAIT)).isEqualTo(SUCCEEDED);
      }
      assertThat(rivals).noneMatch(FutureTask::isDone);
    } finally {
      transaction.commit();
    }
    return rivals.stream().map(Futures::getUnchecked).toList();
  }

  private static int waitingSessions(Connection observer) throws SQLException {
    return Database.column(
            observer,
            "SELECT pid FROM pg_stat_activity"
                + " WHERE datname = current_database() AND wait_event = 'transactionid'")
        .size();
  }

  @Test
  void aPushThatRunsOutOfTimeSaysWhatItWaitedFor() throws Exception {
    try (Queue queue = database.open("siding.workers=0", "siding.push-timeout=0s")) {
      queue.within(transaction).push(new Report());
      List<FutureTask<JobHandle>> rivals =
          IntStream.range(0, 3)
              .mapToObj(n -> new FutureTask<>(() -> queue.push(new Report(), PLAIN)))
              .toList();
      rivals.forEach(task -> new Thread(task).start());

      for (FutureTask<JobHandle> rival : rivals) {
        assertThatThrownBy(rival::get)
            .cause()
            .isInstanceOf(PushException.class)
            .hasMessageContainingAll("stored nothing", "open transaction", "unique");
      }
      transaction.rollback();
      assertThat(queue.push(new Report(), PLAIN).duplicate()).isFalse();
    }
  }

  @Test
  void aScheduleThatNeedsTheKeyStopsNoOtherAndFiresAfterwards() throws Exception {
    Schedule often = Schedule.every(Duration.ofSeconds(1));
    try (Queue pusher = database.pusher()) {
      pusher.within(transaction).push(new Report());
      try (Queue queue =
          Queues.builder()
              .properties(Stores.settings(database.url()))
              .schedule("a-report", often, new Report())
              .schedule("b-parcel", often, new Parcel("tick"))
              .build()) {
        patiently().until(() -> queue.admin().count(SUCCEEDED) >= 2);

        transaction.rollback();

        JobFilter reports = JobFilter.in(SUCCEEDED).type(Report.class.getName());
        patiently().until(() -> !queue.admin().list(reports).jobs().isEmpty());
      }
    }
  }
}
