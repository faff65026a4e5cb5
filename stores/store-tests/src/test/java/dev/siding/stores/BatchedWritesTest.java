package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What the ways in which stores save work must not break. */
class BatchedWritesTest extends StoreFixture {
  private static final JobOptions PLAIN = JobOptions.defaults();

  @OnEachStore
  void everyRatedJobRunsWhilePushersCompeteForItsKey(Stores store) {
    Properties settings = Stores.settings(store.newUrl(directory));
    // Longer than the wait, so that no stranded claim is rescued.
    settings.setProperty("siding.lease", "10m");
    try (Queue queue = Queues.builder().properties(settings).workers(8).build()) {
      for (int i = 0; i < 400; i++) {
        queue.push(new Parcel("any"), PLAIN.rate("api", 100_000, Duration.ofSeconds(1)));
      }

      patiently().until(() -> queue.admin().count(JobState.SUCCEEDED) == 400);
    }
  }

  @OnSqlStores
  void aRefusedJoinLeavesNoOpenBatchThoughTheCallerCommits(Stores store) throws SQLException {
    Database database = empty(store);
    try (Queue queue = database.pusher();
        Connection transaction = database.begin()) {
      assertThatThrownBy(
              () -> queue.within(transaction).push(new Parcel("any"), PLAIN.batch("12345")))
          .hasMessageContaining("no job can join it");
      transaction.commit();

      assertThat(database.keyNames()).noneMatch(name -> name.contains("12345"));
    }
  }

  @Test
  void aLargePayloadOnSqliteComesBackWholeAndGoesWithItsJob() throws SQLException {
    Database database = empty(Stores.SQLITE);
    Parcel large = new Parcel("é".repeat(10_000));
    try (Queue queue = database.pusher()) {
      JobHandle job = queue.push(large, PLAIN);
      queue.pushAll(Collections.nCopies(50, large));
      assertThat(database.column("SELECT count(*) FROM siding_payloads")).containsExactly("51");
      assertThat(queue.admin().list(JobFilter.in(JobState.READY)).jobs())
          .allMatch(info -> info.arguments().contains("ééé"));

      List<Job> ran = new CopyOnWriteArrayList<>();
      try (Queue worker =
          Queues.builder().url(database.url()).aroundRun((each, next) -> ran.add(each)).build()) {
        patiently().until(() -> worker.admin().count(JobState.SUCCEEDED) == 51);
      }
      assertThat(ran).hasSize(51).containsOnly(large);

      queue.admin().delete(job.id());
      assertThat(database.column("SELECT count(*) FROM siding_payloads")).containsExactly("50");
    }
  }
}
