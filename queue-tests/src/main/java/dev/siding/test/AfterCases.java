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
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.PLAIN;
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
  default void aJobWaitsForItsDeadParentAndGoesOnWhenThatIsRetried(Trial trial) {
    trial.inEachWay(
        way -> {
          JobHandle done = trial.pushUntil(SUCCEEDED, trial.script("done"), PLAIN);
          JobHandle dead = trial.pushUntil(DEAD, trial.script("dead").givingUpOnce(), PLAIN);
          way.push(trial, trial.script("child").withOwn(PLAIN.after(done, dead)));
          trial.eventually(() -> assertEquals(1, trial.admin().count(BLOCKED)));

          assertTrue(trial.admin().retry(dead.id()));

          trial.awaitOrder("done", "dead", "dead", "child");
        });
  }

  @Test
  default void aWholeDiamondCanBePushedAtOnce(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    Consumer<Queue> diamond =
        all -> {
          JobHandle top = all.push(trial.script("top").job, PLAIN);
          JobHandle left = all.push(trial.script("side").job, PLAIN.after(top));
          JobHandle right = all.push(trial.script("side").job, PLAIN.after(top));
          all.push(trial.script("bottom").job, PLAIN.after(left, right));
        };

    trial.queue().pushAtomically(diamond);
    trial.awaitOrder("top", "side", "side", "bottom");

    trial.order.clear();
    trial.inTransaction(view -> view.pushAtomically(diamond));
    trial.awaitOrder("top", "side", "side", "bottom");
  }

  @Test
  default void anAtomicPushThatThrowsStoresNothingAndTakesNoKey(Trial trial) {
    Job job = trial.script("never").toBeRefused().job;

    assertThrows(
        Script.Hopeless.class,
        () ->
            trial
                .queue()
                .pushAtomically(
                    all -> {
                      all.push(job, PLAIN.unique("key"));
                      throw new Script.Hopeless();
                    }));

    trial.push("later", PLAIN.unique("key"));
    trial.awaitOrder("later");
  }

  @Test
  default void deletingADeadJobCancelsAllThatWaitsOnIt(Trial trial) {
    JobHandle dead =
        trial.pushUntil(DEAD, trial.script("dead").givingUpOnce().toBeRefused(), PLAIN);
    JobHandle child = trial.push("child", PLAIN.after(dead));
    JobHandle grandchild = trial.push("grandchild", PLAIN.after(child));
    trial.awaitWhy(child, "dead job " + dead.id());
    trial.awaitWhy(grandchild, "waits for job " + child.id());

    assertTrue(trial.admin().delete(dead.id()));

    trial.awaitState(CANCELLED, child);
    trial.awaitState(CANCELLED, grandchild);
  }

  @Test
  @Needs(DELAYS)
  default void cancellingAJobCancelsAllThatWaitsOnItAndRetriesReviveThem(Trial trial) {
    JobHandle parent = trial.push("parent", LATER);
    JobHandle child = trial.push("child", PLAIN.after(parent));
    JobHandle grandchild = trial.push("grandchild", PLAIN.after(child));

    assertTrue(parent.cancel());

    trial.awaitState(CANCELLED, grandchild);
    trial.pushUntil(CANCELLED, trial.script("too late"), PLAIN.after(parent));
    Stream.of(parent, child, grandchild).forEach(job -> assertTrue(trial.admin().retry(job.id())));
    trial.awaitOrder("parent", "child", "grandchild");
  }

  @Test
  @Needs(PAUSE)
  default void aJobCanWaitForAPlainOneThatIsQueuedOrRunning(Trial trial) {
    trial.admin().pause(JobOptions.DEFAULT_QUEUE);
    JobHandle queued = trial.push("queued", PLAIN);
    JobHandle child =
        trial.pushUntil(BLOCKED, trial.script("child"), PLAIN.queue("other").after(queued));
    trial.admin().resume(JobOptions.DEFAULT_QUEUE);
    trial.awaitState(SUCCEEDED, child);

    Job parent =
        () ->
            assertEquals(
                BLOCKED,
                trial
                    .push("its child", PLAIN.afterIds(List.of(JobContext.current().id())))
                    .state());
    trial.queue().push(trial.script("parent").doing(parent).job);

    trial.awaitOrder("queued", "child", "parent", "its child");
  }

  @Test
  @Needs({LIMITS, DELAYS})
  default void aJobHoldsNoSlotWhileItWaitsForItsParent(Trial trial) {
    JobOptions slot = PLAIN.concurrency("api", 1);
    JobHandle parent = trial.push("parent", slot.delay(LONG));
    trial.push("child", slot.after(parent));

    trial.pushUntil(SUCCEEDED, trial.script("stranger"), slot);
    assertTrue(trial.admin().retry(parent.id()));

    trial.awaitOrder("stranger", "parent", "child");
  }
}
