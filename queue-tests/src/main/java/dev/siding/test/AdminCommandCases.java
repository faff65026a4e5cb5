package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.NAMED_QUEUES;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What {@link QueueAdmin} changes. */
@Needs({ADMIN, HANDLES})
interface AdminCommandCases {
  @Test
  default void aRetriedDeadJobGetsFreshAttemptsAndKeepsItsErrors(Scenario scenario) {
    ScriptedJob job = scenario.newJob("mended").givingUpOnce();
    JobHandle handle = scenario.pushUntil(DEAD, job, PLAIN);

    assertTrue(scenario.admin().retry(handle.id()));

    scenario.awaitState(SUCCEEDED, handle);
    assertEquals(1, handle.info().attempts());
    assertEquals(1, handle.info().errors().size());
  }

  @Test
  @Needs(RETRIES)
  default void retryEndsABackoffAndKeepsTheAttemptsUsed(Scenario scenario) {
    JobHandle handle =
        scenario.push(scenario.newJob("flaky").failing(1).backingOff(any -> LONG), PLAIN);
    scenario.eventually(() -> assertEquals(1, handle.info().errors().size()));

    assertTrue(scenario.admin().retry(handle.id()));

    scenario.awaitState(SUCCEEDED, handle);
    assertEquals(2, handle.info().attempts());
  }

  @Test
  @Needs(DELAYS)
  default void aCancelledJobCanBeRetried(Scenario scenario) {
    JobHandle handle = scenario.push("later", LATER);
    assertTrue(scenario.admin().cancel(handle.id()));
    assertEquals(CANCELLED, handle.state());

    assertTrue(scenario.admin().retry(handle.id()));

    scenario.awaitOrder("later");
  }

  @Test
  @Needs(CONTEXT)
  default void aJobCancelledWhileItRanCanBeRetried(Scenario scenario) {
    ScriptedJob job = scenario.newJob("job");
    job.doing(
        () -> {
          if (job.runs() == 1) {
            scenario.admin().cancel(JobContext.current().id());
          }
        });
    JobHandle handle = scenario.pushUntil(CANCELLED, job, PLAIN);

    assertTrue(scenario.admin().retry(handle.id()));

    scenario.awaitState(SUCCEEDED, handle);
  }

  @Test
  default void aJobThatSucceededIsNotRetried(Scenario scenario) {
    JobHandle handle = scenario.pushUntil(SUCCEEDED, scenario.newJob("job"), PLAIN);

    assertFalse(scenario.admin().retry(handle.id()));

    scenario.runAnother();
    scenario.awaitOrder("job", "another");
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobIsNeitherRetriedNorDeleted(Scenario scenario) {
    List<Boolean> changed =
        scenario.seenByAJob(
            PLAIN,
            () -> {
              String id = JobContext.current().id();
              return List.of(scenario.admin().retry(id), scenario.admin().delete(id));
            });

    assertEquals(List.of(false, false), changed);
  }

  @Test
  @Needs(DELAYS)
  default void aDeletedWaitingJobIsGoneAndItsHandleSaysCancelled(Scenario scenario) {
    ScriptedJob job = scenario.newJob("later");
    JobHandle handle = scenario.push(job, LATER);

    delete(scenario, job, handle);

    assertEquals(CANCELLED, handle.state());
  }

  @Test
  default void aHandleKnowsHowItsJobEndedAfterItIsDeleted(Scenario scenario) {
    ScriptedJob job = scenario.newJob("job");
    JobHandle handle = scenario.pushUntil(SUCCEEDED, job, PLAIN);

    delete(scenario, job, handle);

    assertEquals(SUCCEEDED, handle.await(Duration.ZERO));
  }

  @Test
  default void anUnknownIdChangesNothing(Scenario scenario) {
    for (String id : List.of("987654321", "no such id")) {
      assertGone(scenario, id);
    }
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPauseHoldsOneNamedQueueUntilItIsResumed(Scenario scenario) {
    scenario.admin().pause("mail");
    scenario.admin().pause("mail");
    JobHandle held = scenario.push("held", PLAIN.queue("mail"));

    scenario.runAnother();
    assertEquals(READY, held.state());

    scenario.admin().resume("mail");
    scenario.awaitOrder("another", "held");
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPauseLetsTheRunningJobFinishAndHoldsThoseBehindIt(Scenario scenario) {
    ScriptedJob behind = scenario.newJob("behind");
    Job work =
        () -> {
          scenario.queue().push(behind.probe);
          scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
        };

    scenario.pushUntil(SUCCEEDED, scenario.newJob("running").doing(work), PLAIN);
    scenario.pushUntil(SUCCEEDED, scenario.newJob("mail"), PLAIN.queue("mail"));
    assertEquals(0, behind.runs());

    scenario.admin().resume(JobOptions.DEFAULT_QUEUE);
    scenario.awaitOrder("running", "mail", "behind");
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES, DELAYS})
  default void aPauseHoldsAJobThatFallsDueDuringIt(Scenario scenario) {
    scenario.admin().pause("mail");
    JobHandle held = scenario.push("held", PLAIN.queue("mail").delay(Duration.ofMillis(5)));

    scenario.awaitState(READY, held);
    scenario.runAnother();

    scenario.admin().resume("mail");
    scenario.awaitOrder("another", "held");
  }

  private static void delete(Scenario scenario, ScriptedJob job, JobHandle handle) {
    assertTrue(scenario.admin().delete(handle.id()));
    job.absent = true;
    assertGone(scenario, handle.id());
  }

  private static void assertGone(Scenario scenario, String id) {
    assertEquals(Optional.empty(), scenario.admin().info(id));
    assertEquals(Optional.empty(), scenario.queue().find(id));
    assertFalse(scenario.admin().retry(id));
    assertFalse(scenario.admin().cancel(id));
    assertFalse(scenario.admin().delete(id));
  }
}
