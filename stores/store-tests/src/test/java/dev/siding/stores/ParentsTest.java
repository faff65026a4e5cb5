package dev.siding.stores;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.stores.Running.LATER;
import static dev.siding.stores.Running.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.stores.JobControl.Quick;
import dev.siding.stores.Running.Hopeless;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import redis.clients.jedis.Jedis;

/** A job that is absent has not thereby succeeded. */
class ParentsTest extends StoreFixture {
  record Parent(boolean fails) implements Job {
    @Override
    public void run() throws Exception {
      JobContext job = JobContext.current();
      JobHandle child = job.queue().push(new Quick("child"), PLAIN.afterIds(List.of(job.id())));
      JobControl.current().say("the child is " + child.state());
      if (fails) {
        throw new IOException("broken");
      }
    }

    @Override
    public boolean givesUpOn(Throwable error) {
      return true;
    }
  }

  record Answer() implements Job {
    @Override
    public void run() {
      JobContext.current().result("42");
    }
  }

  record Reader(String parent) implements Job {
    @Override
    public void run() {
      Optional<JobHandle> found = JobContext.current().queue().find(parent);
      JobControl.current()
          .say("read " + found.flatMap(job -> job.info().result()).orElse("nothing"));
    }
  }

  @OnEachBackend
  void aChildWaitsForThePlainJobThatPushedIt(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      app.queue.push(new Parent(false));
      app.until(() -> app.said.size() == 2);
      assertThat(app.said).containsExactly("the child is BLOCKED", "ran child");

      app.queue.push(new Parent(true));
      app.until(() -> app.said.size() >= 3);
      app.until(() -> app.admin.count(DEAD) == 1);
      assertThat(app.admin.count(BLOCKED)).isOne();
    }
  }

  @OnEachBackend
  void aChildOfAnUnknownDeletedOrPrunedIdIsRefused(Backend backend) {
    try (Running app = Running.withShortHistory(backend, directory)) {
      JobHandle deleted = app.queue.push(new Quick("deleted"), LATER);
      app.admin.delete(deleted.id());
      JobHandle pruned = app.until(SUCCEEDED, app.queue.push(new Answer(), PLAIN));
      app.outlastHistory();

      for (String id : List.of("987654321", deleted.id(), pruned.id())) {
        assertThatThrownBy(() -> app.queue.push(new Quick("child"), PLAIN.afterIds(List.of(id))))
            .isInstanceOf(PushException.class)
            .hasMessageContaining("no job " + id);
      }
      assertThatThrownBy(() -> app.queue.push(new Quick("child"), PLAIN.after(deleted)))
          .isInstanceOf(PushException.class);
      assertThat(app.said).isEmpty();
    }
  }

  @OnEachBackend
  void aParentNamedByItsHandleMayBePrunedBeforeThePush(Backend backend) {
    try (Running app = Running.withShortHistory(backend, directory)) {
      JobHandle parent = app.queue.push(new Quick("parent"), PLAIN);
      JobOptions early = PLAIN.after(parent);
      app.until(
          () -> app.queue.find(parent.id()).map(JobHandle::state).orElse(SUCCEEDED) == SUCCEEDED);
      app.outlastHistory();

      app.until(SUCCEEDED, app.queue.push(new Quick("child"), early));
      app.until(SUCCEEDED, app.queue.push(new Quick("child"), PLAIN.after(parent)));
      assertThat(early).isEqualTo(PLAIN.afterIds(List.of(parent.id())));
    }
  }

  @OnEachBackend
  void aChildCannotBeRetriedWhileItsParentIsCancelledOrOnceThatIsDeleted(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      JobHandle parent = app.queue.push(new Quick("parent"), LATER);
      JobHandle child = app.queue.push(new Quick("child"), PLAIN.after(parent));
      parent.cancel();

      assertThat(app.admin.retry(child.id())).isFalse();
      assertThat(app.admin.why(child.id())).contains(parent.id(), "retry that first");
      app.admin.delete(parent.id());
      assertThat(app.admin.retry(child.id())).isFalse();
      assertThat(app.admin.why(child.id())).contains(parent.id(), "deleted");
      assertThat(child.state()).isEqualTo(CANCELLED);
    }
  }

  @OnEachBackend
  void aCancelledChildCanBeRetriedLongAfterItsParentSucceeded(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      JobHandle parent = app.queue.push(new Answer(), LATER);
      JobHandle child = app.queue.push(new Quick("child"), PLAIN.after(parent));
      child.cancel();
      app.admin.retry(parent.id());
      app.until(SUCCEEDED, parent);
      app.admin.delete(parent.id());

      assertThat(app.admin.retry(child.id())).isTrue();
      app.until(SUCCEEDED, child);
    }
  }

  @OnEachBackend
  void aParentIsKeptUntilItsChildrenHaveSucceeded(Backend backend) {
    try (Running app = Running.withShortHistory(backend, directory)) {
      JobHandle other = app.queue.push(new Parcel("other"), LATER);
      JobHandle parent = app.queue.push(new Answer(), LATER);
      JobHandle early = app.queue.push(new Reader(parent.id()), PLAIN.after(parent, other));
      JobHandle endless = app.queue.push(new Reader(parent.id()), LATER.after(parent));
      app.admin.retry(parent.id());
      app.until(SUCCEEDED, parent);
      JobHandle late = app.queue.push(new Reader(parent.id()), LATER.after(parent));
      app.outlastHistory();

      app.admin.retry(other.id());
      app.until(SUCCEEDED, early);
      app.admin.delete(endless.id());
      app.outlastHistory();
      app.admin.retry(late.id());
      app.until(SUCCEEDED, late);

      assertThat(app.said).containsExactly("read 42", "read 42");
      app.outlastHistory();
      app.until(() -> app.queue.find(parent.id()).isEmpty());
    }
  }

  @OnEachBackend
  void aDeadMemberIsKeptForItsCallbackThroughAThousandLaterDeaths(Backend backend) {
    try (Running app = new Running(backend, directory)) {
      List<JobHandle> members = new ArrayList<>();
      app.queue.pushBatch(
          batch -> {
            members.add(batch.push(new Hopeless(), PLAIN));
            batch.onSuccess(new Quick("callback"));
          });
      JobHandle member = app.until(DEAD, members.get(0));
      app.queue.pushAll(Collections.nCopies(1100, new Hopeless()));
      app.until(() -> app.admin.count(DEAD) == 1101);

      assertThat(app.admin.delete(member.id())).isTrue();
      assertThat(app.admin.count(BLOCKED)).isZero();
    }
  }

  @OnEachStore
  void aJobThatTheStoreHasLostIsNotTakenForSucceeded(Stores store) throws SQLException {
    Database database = empty(store);
    try (Queue queue = database.pusher()) {
      JobHandle lost = queue.push(new Parcel("lost"), LATER);
      if (store == Stores.REDIS) {
        try (Jedis redis = new Jedis(URI.create(database.url()))) {
          redis.flushDB();
        }
      } else {
        database.run("DELETE FROM siding_jobs");
      }

      assertThatThrownBy(lost::state)
          .isInstanceOf(QueueException.class)
          .hasMessageContaining("lost");
      assertThatThrownBy(() -> lost.await(Duration.ofHours(1))).isInstanceOf(QueueException.class);
      assertThatThrownBy(() -> queue.push(new Parcel("child"), PLAIN.after(lost)))
          .isInstanceOf(PushException.class);
    }
  }
}
