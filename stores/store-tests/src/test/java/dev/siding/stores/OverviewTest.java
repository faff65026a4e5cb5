package dev.siding.stores;

import static dev.siding.stores.Deployment.assertSucceedsAtFirstAttempt;
import static dev.siding.stores.Deployment.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.Schedule;
import dev.siding.admin.ScheduleInfo;
import dev.siding.stores.Deployment.Local;
import dev.siding.stores.JobControl.Quick;
import java.sql.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a process with no workers can learn of the others. */
class OverviewTest extends StoreFixture {
  @OnEachStore
  void aQueueThatNoWorkerServesIsTroubleUntilOneStarts(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      QueueAdmin admin = app.queue.admin();
      JobHandle job = app.push(new Quick("a"));
      assertThat(admin.workers()).isEmpty();
      assertThat(admin.trouble())
          .anyMatch(text -> text.contains("No living worker serves the queue \"default\""));

      app.local();

      assertSucceedsAtFirstAttempt(job);
      assertThat(admin.trouble()).noneMatch(text -> text.contains("No living worker"));
      assertThat(admin.workers())
          .map(worker -> worker.threads() + " for " + worker.queues())
          .containsExactly("4 for all");
    }
  }

  @OnEachStore
  void aScheduleIsListedAndRunsOnRequest(Stores store) throws Exception {
    try (Deployment app = new Deployment(store, directory)) {
      QueueAdmin admin = app.queue.admin();
      Local worker =
          app.local(
              Queues.builder()
                  .properties(app.settings())
                  .schedule("rare", Schedule.every(Duration.ofDays(3000)), new Quick("tick")));
      eventually().until(() -> !admin.schedules().isEmpty());
      ScheduleInfo before = admin.schedules().get(0);
      assertThat(before.lastJob()).isEmpty();

      assertThat(admin.runNow("absent")).isFalse();
      assertThat(admin.runNow("rare")).isTrue();

      worker.awaitLine("ran tick");
      ScheduleInfo after = admin.schedules().get(0);
      assertThat(after.lastJob()).isPresent();
      assertThat(after.next()).isEqualTo(before.next());
    }
  }

  @Test
  void anOldTransactionOnPostgresIsNamedWithItsCure() throws Exception {
    Database database = empty(Stores.POSTGRES);
    try (Queue queue = database.pusher();
        Connection old = database.begin()) {
      String pid = Database.column(old, "SELECT pg_backend_pid(), txid_current()").get(0);
      // Age is counted in transactions too, which is quicker to come by than a minute.
      database.run(
          """
          DO $$ BEGIN
            FOR i IN 1..10001 LOOP PERFORM txid_current(); ROLLBACK; END LOOP;
          END $$
          """);

      assertThat(queue.admin().trouble())
          .anyMatch(text -> text.contains("pg_terminate_backend(" + pid + ")"));
    }
  }
}
