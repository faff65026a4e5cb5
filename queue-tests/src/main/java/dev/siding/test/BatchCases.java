package dev.siding.test;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.QueueContract.Feature.WORKFLOWS;
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableMultiset;
import dev.siding.Batch;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.admin.JobFilter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Jobs that are counted together, and their callbacks. */
@Needs({WORKFLOWS, HANDLES, ADMIN, CONTEXT})
interface BatchCases {
  private static Consumer<Batch.Contents> withCallbacks(Trial trial, Script... members) {
    return batch -> {
      Stream.of(members).forEach(member -> batch.push(member.job));
      batch.onSuccess(trial.script("success").job);
      batch.onEnd(trial.script("end").job);
    };
  }

  /** Waits until the queue has nothing left to do, so that a second callback would have shown. */
  private static void awaitOnly(Trial trial, String... names) {
    trial.eventually(
        () -> {
          assertEquals(ImmutableMultiset.copyOf(names), ImmutableMultiset.copyOf(trial.order));
          assertEquals(0, trial.admin().count(READY) + trial.admin().count(JobState.RUNNING));
        });
    trial.order.clear();
  }

  @Test
  default void emptyAndInstantBatchesFireEachCallbackOnce(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    Consumer<Queue> empty = queue -> queue.pushBatch(withCallbacks(trial));
    Consumer<Queue> instant =
        queue -> queue.pushBatch(withCallbacks(trial, trial.script("a"), trial.script("b")));

    empty.accept(trial.queue());
    awaitOnly(trial, "success", "end");
    trial.inTransaction(empty);
    awaitOnly(trial, "success", "end");
    instant.accept(trial.queue());
    awaitOnly(trial, "a", "b", "success", "end");
    trial.inTransaction(instant);
    awaitOnly(trial, "a", "b", "success", "end");
  }

  @Test
  default void aGrowingBatchWaitsForTheJobsThatItsMembersAdd(Trial trial) {
    trial.inEachWay(
        way -> {
          Script leaf = trial.script("leaf");
          Script branch =
              trial.script("branch").doing(() -> JobContext.current().pushToBatch(leaf.job));
          Script root =
              trial
                  .script("root")
                  .doing(
                      () ->
                          way.push(
                              trial,
                              branch.withOwn(
                                  PLAIN.batch(JobContext.current().batch().orElseThrow().id()))));

          Batch batch =
              trial
                  .queue()
                  .pushBatch(
                      contents -> {
                        contents.push(root.job);
                        contents.onSuccess(trial.script("success").job);
                      });

          trial.awaitOrder("root", "branch", "leaf", "success");
          assertEquals(
              new Batch.Progress(3, 3, 0, 0),
              trial.queue().findBatch(batch.id()).orElseThrow().progress());
        });
  }

  @Test
  @Needs(RETRIES)
  default void aDeadMemberEndsItsBatchAndItsRetryBringsSuccess(Trial trial) {
    Batch batch =
        trial
            .queue()
            .pushBatch(withCallbacks(trial, trial.script("a").givingUpOnce(), trial.script("b")));
    awaitOnly(trial, "a", "b", "end");
    assertEquals(new Batch.Progress(2, 1, 1, 0), batch.progress());
    trial.awaitWhy(only(trial, BLOCKED), "batch " + batch.id(), "1 are dead");

    assertTrue(trial.admin().retry(only(trial, DEAD).id()));

    awaitOnly(trial, "a", "success");
    assertEquals(new Batch.Progress(2, 2, 0, 0), batch.progress());
  }

  @Test
  @Needs({RETRIES, DELAYS})
  default void aCancelledOrDeletedMemberCancelsTheSuccessCallback(Trial trial) {
    Batch cancelled =
        trial.queue().pushBatch(withCallbacks(trial, trial.script("a").withOwn(LATER)));
    assertTrue(only(trial, SCHEDULED).cancel());
    awaitOnly(trial, "end");

    Batch deleted =
        trial
            .queue()
            .pushBatch(withCallbacks(trial, trial.script("b").givingUpOnce().toBeRefused()));
    awaitOnly(trial, "b", "end");
    assertTrue(trial.admin().delete(only(trial, DEAD).id()));

    assertEquals(3, trial.admin().count(CANCELLED));
    assertEquals(new Batch.Progress(1, 0, 0, 1), cancelled.progress());
    assertEquals(new Batch.Progress(1, 0, 0, 1), deleted.progress());
  }

  @Test
  default void noJobJoinsABatchThatHasEnded(Trial trial) {
    Batch batch = trial.queue().pushBatch(withCallbacks(trial));
    awaitOnly(trial, "success", "end");

    trial.inEachWay(
        way -> {
          Script late = trial.script("late").withOwn(PLAIN.batch(batch.id())).toBeRefused();
          assertThrows(PushException.class, () -> way.push(trial, late));
        });

    assertEquals(0, batch.progress().total());
    assertEquals(Optional.empty(), trial.queue().findBatch("no such batch"));
  }

  private static JobHandle only(Trial trial, JobState state) {
    List<JobInfo> jobs = Pages.all(trial.admin(), JobFilter.in(state));
    assertEquals(1, jobs.size(), jobs::toString);
    return trial.queue().find(jobs.get(0).id()).orElseThrow();
  }
}
