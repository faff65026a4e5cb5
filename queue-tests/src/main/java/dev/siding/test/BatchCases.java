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
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.PLAIN;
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
  private static Consumer<Batch.Contents> withCallbacks(Scenario scenario, ScriptedJob... members) {
    return batch -> {
      Stream.of(members).forEach(member -> batch.push(member.probe));
      batch.onSuccess(scenario.newJob("success").probe);
      batch.onEnd(scenario.newJob("end").probe);
    };
  }

  /** Waits until the queue has nothing left to do, so that a second callback would have shown. */
  private static void awaitOnly(Scenario scenario, String... names) {
    scenario.eventually(
        () -> {
          assertEquals(ImmutableMultiset.copyOf(names), ImmutableMultiset.copyOf(scenario.order));
          assertEquals(0, scenario.admin().count(READY) + scenario.admin().count(JobState.RUNNING));
        });
    scenario.order.clear();
  }

  @Test
  default void emptyAndInstantBatchesFireEachCallbackOnce(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    Consumer<Queue> empty = queue -> queue.pushBatch(withCallbacks(scenario));
    Consumer<Queue> instant =
        queue ->
            queue.pushBatch(withCallbacks(scenario, scenario.newJob("a"), scenario.newJob("b")));

    empty.accept(scenario.queue());
    awaitOnly(scenario, "success", "end");
    scenario.inTransaction(empty);
    awaitOnly(scenario, "success", "end");
    instant.accept(scenario.queue());
    awaitOnly(scenario, "a", "b", "success", "end");
    scenario.inTransaction(instant);
    awaitOnly(scenario, "a", "b", "success", "end");
  }

  @Test
  default void aGrowingBatchWaitsForTheJobsThatItsMembersAdd(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          ScriptedJob leaf = scenario.newJob("leaf");
          ScriptedJob branch =
              scenario.newJob("branch").doing(() -> JobContext.current().pushToBatch(leaf.probe));
          ScriptedJob root =
              scenario
                  .newJob("root")
                  .doing(
                      () ->
                          style.push(
                              scenario,
                              branch.withOwn(
                                  PLAIN.batch(JobContext.current().batch().orElseThrow().id()))));

          Batch batch =
              scenario
                  .queue()
                  .pushBatch(
                      contents -> {
                        contents.push(root.probe);
                        contents.onSuccess(scenario.newJob("success").probe);
                      });

          scenario.awaitOrder("root", "branch", "leaf", "success");
          assertEquals(
              new Batch.Progress(3, 3, 0, 0),
              scenario.queue().findBatch(batch.id()).orElseThrow().progress());
        });
  }

  @Test
  @Needs(RETRIES)
  default void aDeadMemberEndsItsBatchAndItsRetryBringsSuccess(Scenario scenario) {
    Batch batch =
        scenario
            .queue()
            .pushBatch(
                withCallbacks(scenario, scenario.newJob("a").givingUpOnce(), scenario.newJob("b")));
    awaitOnly(scenario, "a", "b", "end");
    assertEquals(new Batch.Progress(2, 1, 1, 0), batch.progress());
    scenario.awaitWhy(only(scenario, BLOCKED), "batch " + batch.id(), "1 are dead");

    assertTrue(scenario.admin().retry(only(scenario, DEAD).id()));

    awaitOnly(scenario, "a", "success");
    assertEquals(new Batch.Progress(2, 2, 0, 0), batch.progress());
  }

  @Test
  @Needs({RETRIES, DELAYS})
  default void aCancelledOrDeletedMemberCancelsTheSuccessCallback(Scenario scenario) {
    Batch cancelled =
        scenario.queue().pushBatch(withCallbacks(scenario, scenario.newJob("a").withOwn(LATER)));
    assertTrue(only(scenario, SCHEDULED).cancel());
    awaitOnly(scenario, "end");

    Batch deleted =
        scenario
            .queue()
            .pushBatch(withCallbacks(scenario, scenario.newJob("b").givingUpOnce().toBeRefused()));
    awaitOnly(scenario, "b", "end");
    assertTrue(scenario.admin().delete(only(scenario, DEAD).id()));

    assertEquals(3, scenario.admin().count(CANCELLED));
    assertEquals(new Batch.Progress(1, 0, 0, 1), cancelled.progress());
    assertEquals(new Batch.Progress(1, 0, 0, 1), deleted.progress());
  }

  @Test
  default void noJobJoinsABatchThatHasEnded(Scenario scenario) {
    Batch batch = scenario.queue().pushBatch(withCallbacks(scenario));
    awaitOnly(scenario, "success", "end");

    scenario.inEachPushStyle(
        style -> {
          ScriptedJob late = scenario.newJob("late").withOwn(PLAIN.batch(batch.id())).toBeRefused();
          assertThrows(PushException.class, () -> style.push(scenario, late));
        });

    assertEquals(0, batch.progress().total());
    assertEquals(Optional.empty(), scenario.queue().findBatch("no such batch"));
  }

  private static JobHandle only(Scenario scenario, JobState state) {
    List<JobInfo> jobs = Pages.all(scenario.admin(), JobFilter.in(state));
    assertEquals(1, jobs.size(), jobs::toString);
    return scenario.queue().find(jobs.get(0).id()).orElseThrow();
  }
}
