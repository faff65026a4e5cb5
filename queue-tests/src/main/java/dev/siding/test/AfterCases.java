package dev.siding.test;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.WORKFLOWS;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Jobs that wait for others, and pushes that are all or nothing. */
@Needs({WORKFLOWS, HANDLES, ADMIN})
interface AfterCases {
  @Test
  default void aJobWaitsForItsDeadParentAndGoesOnWhenThatIsRetried(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          JobHandle done = scenario.pushUntil(SUCCEEDED, scenario.newJob("done"), PLAIN);
          JobHandle dead = scenario.pushUntil(DEAD, scenario.newJob("dead").givingUpOnce(), PLAIN);
          style.push(scenario, scenario.newJob("child").withOwn(PLAIN.after(done, dead)));
          scenario.eventually(() -> assertEquals(1, scenario.admin().count(BLOCKED)));

          assertTrue(scenario.admin().retry(dead.id()));

          scenario.awaitOrder("done", "dead", "dead", "child");
        });
  }

  @Test
  default void aWholeDiamondCanBePushedAtOnce(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    Consumer<Queue> diamond =
        all -> {
          JobHandle top = all.push(scenario.newJob("top").probe, PLAIN);
          JobHandle left = all.push(scenario.newJob("side").probe, PLAIN.after(top));
          JobHandle right = all.push(scenario.newJob("side").probe, PLAIN.after(top));
          all.push(scenario.newJob("bottom").probe, PLAIN.after(left, right));
        };

    scenario.queue().pushAtomically(diamond);
    scenario.awaitOrder("top", "side", "side", "bottom");

    scenario.order.clear();
    scenario.inTransaction(view -> view.pushAtomically(diamond));
    scenario.awaitOrder("top", "side", "side", "bottom");
  }

  @Test
  default void anAtomicPushThatThrowsStoresNothingAndTakesNoKey(Scenario scenario) {
    Job job = scenario.newJob("never").toBeRefused().probe;

    assertThrows(
        ScriptedJob.Hopeless.class,
        () ->
            scenario
                .queue()
                .pushAtomically(
                    all -> {
                      all.push(job, PLAIN.unique("key"));
                      throw new ScriptedJob.Hopeless();
                    }));

    scenario.push("later", PLAIN.unique("key"));
    scenario.awaitOrder("later");
  }

  @Test
  default void deletingADeadJobCancelsAllThatWaitsOnIt(Scenario scenario) {
    JobHandle dead =
        scenario.pushUntil(DEAD, scenario.newJob("dead").givingUpOnce().toBeRefused(), PLAIN);
    JobHandle child = scenario.push("child", PLAIN.after(dead));
    JobHandle grandchild = scenario.push("grandchild", PLAIN.after(child));
    scenario.awaitWhy(child, "dead job " + dead.id());
    scenario.awaitWhy(grandchild, "waits for job " + child.id());

    assertTrue(scenario.admin().delete(dead.id()));

    scenario.awaitState(CANCELLED, child);
    scenario.awaitState(CANCELLED, grandchild);
  }

  @Test
  @Needs(DELAYS)
  default void cancellingAJobCancelsAllThatWaitsOnItAndRetriesReviveThem(Scenario scenario) {
    JobHandle parent = scenario.push("parent", LATER);
    JobHandle child = scenario.push("child", PLAIN.after(parent));
    JobHandle grandchild = scenario.push("grandchild", PLAIN.after(child));

    assertTrue(parent.cancel());

    scenario.awaitState(CANCELLED, grandchild);
    scenario.pushUntil(CANCELLED, scenario.newJob("too late"), PLAIN.after(parent));
    Stream.of(parent, child, grandchild)
        .forEach(job -> assertTrue(scenario.admin().retry(job.id())));
    scenario.awaitOrder("parent", "child", "grandchild");
  }

  @Test
  @Needs(PAUSE)
  default void aJobCanWaitForAPlainOneThatIsQueuedOrRunning(Scenario scenario) {
    scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
    JobHandle queued = scenario.push("queued", PLAIN);
    JobHandle child =
        scenario.pushUntil(BLOCKED, scenario.newJob("child"), PLAIN.queue("other").after(queued));
    scenario.admin().resume(JobOptions.DEFAULT_QUEUE);
    scenario.awaitState(SUCCEEDED, child);

    Job parent =
        () ->
            assertEquals(
                BLOCKED,
                scenario
                    .push("its child", PLAIN.afterIds(List.of(JobContext.current().id())))
                    .state());
    scenario.queue().push(scenario.newJob("parent").doing(parent).probe);

    scenario.awaitOrder("queued", "child", "parent", "its child");
  }

  @Test
  @Needs({LIMITS, DELAYS})
  default void aJobHoldsNoSlotWhileItWaitsForItsParent(Scenario scenario) {
    JobOptions slot = PLAIN.concurrency("api", 1);
    JobHandle parent = scenario.push("parent", slot.delay(LONG));
    scenario.push("child", slot.after(parent));

    scenario.pushUntil(SUCCEEDED, scenario.newJob("stranger"), slot);
    assertTrue(scenario.admin().retry(parent.id()));

    scenario.awaitOrder("stranger", "parent", "child");
  }
}
