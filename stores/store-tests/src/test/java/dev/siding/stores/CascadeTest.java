package dev.siding.stores;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.Running.LATER;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.admin.JobFilter;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.stores.JobControl.Held;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What follows from one job's end is done in pieces. */
class CascadeTest extends StoreFixture {
  private static final int CHILDREN = 5000;

  @ParameterizedTest
  @EnumSource
  void aFanOutThatItsProcessLeftHalfDoneIsFinishedByAnother(Stores store) throws SQLException {
    Database database = empty(store);
    try (SteppedStore stepped = SteppedStore.on(store, database.url())) {
      stepped.leavesPendingWork = true;
      stepped.push(Parcel.many(1), PLAIN);
      stepped.push(Parcel.many(CHILDREN), PLAIN.queue("children").afterIds(List.of("1")));
      stepped.runAndClaim(0, "default", 1);
      stepped.runAndClaim(1, "default", 0);

      assertThat(stepped.admin.count(READY)).as("released by one transaction").isBetween(1L, 2000L);
      assertThat(stepped.admin.delete("1")).isTrue();
      assertThat(stepped.admin.count(READY)).as("the parent had succeeded").isEqualTo(CHILDREN);

      stepped.push(Parcel.many(1), PLAIN);
      stepped.push(
          Parcel.many(CHILDREN), PLAIN.queue("children").afterIds(List.of("" + stepped.lastId())));
      stepped.runAndClaim(0, "default", 1);
      stepped.runAndClaim(1, "default", 0);
    }
    try (Queue queue = database.open("siding.queues=default")) {
      patiently().until(() -> queue.admin().count(BLOCKED) == 0);
      assertThat(queue.admin().count(CANCELLED)).isZero();
    }
    assertThat(database.keyNames()).noneMatch(name -> name.startsWith("pending/"));
  }

  @ParameterizedTest
  @EnumSource(names = {"SQLITE", "POSTGRES"})
  void largeJobsAreReleasedAndPrunedAFewAtATime(Stores store) {
    try (SteppedStore stepped = SteppedStore.on(store, store.newUrl(directory))) {
      stepped.leavesPendingWork = true;
      stepped.push(Parcel.many(1), PLAIN);
      stepped.push(
          Collections.nCopies(20, new Parcel("x".repeat(1_000_000))), PLAIN.afterIds(List.of("1")));
      stepped.runAndClaim(0, "default", 1);
      stepped.runAndClaim(1, "default", 0);
      assertThat(stepped.admin.count(READY)).isEqualTo(9);

      while (stepped.engine.pendingWork.step() == PendingWork.Progress.MADE) {}
      assertThat(stepped.admin.cancelAll(JobFilter.in(READY), done -> {})).isEqualTo(20);
      stepped.advance(Duration.ofDays(2));
      assertThat(stepped.pruning().step()).isTrue();
      assertThat(stepped.admin.count(CANCELLED)).isEqualTo(11);
    }
  }

  @OnEachBackend
  void aRetryThatRacesTheCancelOfAWideParentSparesNoChild(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      JobHandle parent = app.queue.push(new Parcel("parent"), LATER);
      app.queue.pushAtomically(
          all -> Parcel.many(CHILDREN).forEach(child -> all.push(child, PLAIN.after(parent))));

      CompletableFuture<Boolean> cancel = CompletableFuture.supplyAsync(parent::cancel);
      while (parent.state() != CANCELLED) {}
      app.admin.retry(parent.id());

      assertThat(cancel.join()).isTrue();
      app.until(() -> app.admin.count(BLOCKED) == 0);
      assertThat(app.admin.count(CANCELLED)).isBetween((long) CHILDREN, CHILDREN + 1L);
    }
  }

  @OnEachBackend
  void everyChildOfAWideParentRuns(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      app.queue.pushAtomically(
          all -> {
            JobOptions after = PLAIN.after(all.push(new Parcel("parent"), PLAIN));
            Parcel.many(CHILDREN).forEach(child -> all.push(child, after));
          });

      app.until(() -> app.admin.count(SUCCEEDED) == CHILDREN + 1);
    }
  }

  @OnEachBackend
  void aDeepChainIsCancelledToItsEnd(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      JobHandle first = app.queue.push(new Parcel("first"), LATER);
      app.queue.pushAtomically(
          all -> {
            JobHandle last = first;
            for (Job job : Parcel.many(300)) {
              last = all.push(job, PLAIN.after(last));
            }
          });

      assertThat(app.admin.delete(first.id())).isTrue();

      app.until(() -> app.admin.count(CANCELLED) == 300);
      assertThat(app.admin.count(BLOCKED)).isZero();
    }
  }

  @Test
  void aQueueInMemoryRunsEveryChildBeforeItHasClosed() {
    try (Running app = new Running(Backend.THREADED, directory, "siding.shutdown-timeout=60s")) {
      JobOptions after = PLAIN.after(app.queue.push(new Held("parent"), PLAIN));
      Parcel.many(4 * CHILDREN).forEach(child -> app.queue.push(child, after));
      app.control.release("parent");

      app.queue.close();

      assertThat(app.admin.count(SUCCEEDED)).isEqualTo(4 * CHILDREN + 1);
    }
  }
}
