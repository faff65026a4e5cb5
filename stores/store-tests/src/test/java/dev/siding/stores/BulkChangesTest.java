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
import dev.siding.admin.JobFilter;
import dev.siding.stores.JobControl.Quick;

class BulkChangesTest extends StoreFixture {
  @OnEachBackend
  void onlyJobsThatMatchedAtTheStartAreChanged(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      app.admin.pause(JobOptions.DEFAULT_QUEUE);
      app.queue.pushAtomically(
          all -> Parcel.many(200).forEach(job -> all.push(job, PLAIN.ordered("file"))));

      assertThat(app.admin.deleteAll(JobFilter.in(READY), done -> {})).isOne();
      assertThat(app.admin.cancelAll(JobFilter.in(READY), done -> {})).isOne();
      assertThat(app.admin.count(BLOCKED)).isEqualTo(197);
    }
  }

  @OnEachBackend
  void jobsPushedMeanwhileAreLeftAlone(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      app.admin.pause(JobOptions.DEFAULT_QUEUE);
      app.queue.pushAll(Parcel.many(1500));

      assertThat(
              app.admin.deleteAll(JobFilter.in(READY), done -> app.queue.push(new Parcel("new"))))
          .isEqualTo(1500);
      assertThat(app.admin.count(READY)).isEqualTo(2);
    }
  }

  @OnEachBackend
  void aLongChainIsDeletedWholeThoughEachJobCancelsTheNext(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      app.queue.pushAtomically(
          all -> {
            JobHandle last = all.push(new Parcel("first"), LATER);
            for (Job job : Parcel.many(1200)) {
              last = all.push(job, PLAIN.after(last));
            }
          });

      assertThat(app.admin.deleteAll(JobFilter.in(BLOCKED), done -> {})).isEqualTo(1200);
    }
  }

  @OnEachBackend
  void aCancelledWorkflowIsRetriedParentsFirst(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      JobHandle first = app.queue.push(new Quick("0"), LATER);
      JobHandle last = first;
      for (int i = 1; i < 4; i++) {
        last = app.queue.push(new Quick("" + i), PLAIN.queue("q" + (9 - i)).after(last));
      }
      first.cancel();

      assertThat(app.admin.retryAll(JobFilter.in(CANCELLED), done -> {})).isEqualTo(4);
      app.until(SUCCEEDED, last);
      assertThat(app.said).containsExactly("ran 0", "ran 1", "ran 2", "ran 3");
    }
  }
}
