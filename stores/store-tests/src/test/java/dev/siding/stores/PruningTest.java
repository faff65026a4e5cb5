package dev.siding.stores;

import static dev.siding.JobState.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.Redis;
import dev.siding.internal.maintenance.JobPruner;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PruningTest extends StoreFixture {
  @ParameterizedTest
  @EnumSource
  void historyIsKeptForADayAndThenRemovedInSteps(Stores store) {
    try (SteppedStore stepped = SteppedStore.on(store, store.newUrl(directory))) {
      stepped.push(Parcel.many(1500), JobOptions.defaults());
      while (stepped.admin.count(SUCCEEDED) < 1500) {
        stepped.runAndClaim(500, "default", 500);
      }
      JobPruner pruner = stepped.pruning();

      stepped.advance(Duration.ofHours(23));
      assertThat(pruner.step()).isFalse();
      assertThat(stepped.admin.count(SUCCEEDED)).isEqualTo(1500);

      stepped.advance(Duration.ofHours(2));
      assertThat(pruner.step()).isTrue();
      assertThat(stepped.admin.count(SUCCEEDED)).isEqualTo(500);
      assertThat(pruner.step()).isFalse();
      assertThat(stepped.admin.count(SUCCEEDED)).isZero();
    }
  }

  @Test
  void aRedisWithNoMaxmemoryKeepsAHistoryOfBoundedSize() {
    try (Redis redis = Redis.launch("maxmemory 0");
        SteppedStore stepped = SteppedStore.on(Stores.REDIS, redis.newDatabase())) {
      for (int thousand = 0; thousand < 4; thousand++) {
        stepped.push(
            Collections.nCopies(1000, new Parcel("x".repeat(24_000))), JobOptions.defaults());
        while (!stepped.runAndClaim(500, "default", 500).isEmpty()) {}
        stepped.advance(Duration.ofSeconds(1));
      }
      stepped.push(Parcel.many(1), JobOptions.defaults().queue("quiet"));
      while (!stepped.runAndClaim(1, "quiet", 1).isEmpty()) {}
      stepped.advance(Duration.ofMinutes(1));
      JobPruner pruner = stepped.pruning();
      while (pruner.step()) {}

      assertThat(stepped.admin.count(SUCCEEDED)).isEqualTo(2001);
      assertThat(stepped.admin.info("4001")).as("the quiet queue's latest").isPresent();
      assertThat(stepped.keyNames("gone/")).hasSize(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void parentsThatAreKeptHoldUpThePruningOfNoOtherJob(Stores store) {
    try (SteppedStore stepped = SteppedStore.on(store, store.newUrl(directory))) {
      stepped.push(Parcel.many(1300), JobOptions.defaults());
      List<String> parents = IntStream.rangeClosed(1, 1100).mapToObj(Integer::toString).toList();
      stepped.push(Parcel.many(1), JobOptions.defaults().queue("idle").afterIds(parents));
      while (!stepped.runAndClaim(500, "default", 500).isEmpty()) {}
      stepped.advance(Duration.ofDays(2));
      JobPruner pruner = stepped.pruning();
      while (pruner.step()) {}
      assertThat(stepped.admin.count(SUCCEEDED)).isEqualTo(1100);

      stepped.admin.delete("1301");
      stepped.advance(Duration.ofMinutes(1));
      while (pruner.step()) {}
      assertThat(stepped.admin.count(SUCCEEDED)).isZero();
    }
  }

  @Test
  void aChildThatWasDeletedByHandDoesNotKeepItsParentForEver() throws SQLException {
    Database database = empty(Stores.SQLITE);
    try (SteppedStore stepped = SteppedStore.on(Stores.SQLITE, database.url())) {
      stepped.push(Parcel.many(1), JobOptions.defaults());
      stepped.push(Parcel.many(1), JobOptions.defaults().queue("idle").afterIds(List.of("1")));
      while (!stepped.runAndClaim(1, "default", 1).isEmpty()) {}
      database.run("DELETE FROM siding_jobs WHERE id = 2");
      JobPruner pruner = stepped.pruning();
      for (int round = 0; round < 2; round++) {
        stepped.advance(Duration.ofDays(2));
        while (pruner.step()) {}
      }

      assertThat(database.jobIds()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHandleStillTellsHowItsPrunedJobEndedAndDeadAndWaitingJobsStay(Stores store) {
    JobOptions later = JobOptions.defaults().delay(Duration.ofDays(1));
    // History is kept for at least three push timeouts.
    try (Queue queue =
        Queues.load(
            store.fresh(directory, "siding.keep-succeeded=1ms", "siding.push-timeout=100ms"))) {
      JobHandle dead =
          queue.push(new RandomOperations.Wobbly(1, true, "broken"), JobOptions.defaults());
      assertThat(dead.await(MAX_WAIT)).isEqualTo(JobState.DEAD);
      JobHandle waiting = queue.push(new Parcel("waiting"), later);
      JobHandle cancelled = queue.push(new Parcel("cancelled"), later);
      queue.admin().cancel(cancelled.id());
      JobHandle done = new Parcel("done").pushTo(queue);

      patiently()
          .until(() -> queue.find(done.id()).isEmpty() && queue.find(cancelled.id()).isEmpty());

      assertThat(done.await(MAX_WAIT)).isEqualTo(SUCCEEDED);
      assertThat(done.info().arguments()).contains("done");
      assertThat(done.cancel()).isFalse();
      assertThat(cancelled.state()).isEqualTo(JobState.CANCELLED);
      assertThat(queue.admin().why(done.id())).contains("pruned");
      assertThat(queue.find(dead.id()).map(JobHandle::state)).contains(JobState.DEAD);
      assertThat(queue.find(waiting.id()).map(JobHandle::state)).contains(JobState.SCHEDULED);
    }
  }
}
