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
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.PLAIN;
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
interface SteeringCases {
  @Test
  default void aRetriedDeadJobGetsFreshAttemptsAndKeepsItsErrors(Trial trial) {
    Script script = trial.script("mended").givingUpOnce();
    JobHandle handle = trial.pushUntil(DEAD, script, PLAIN);

    assertTrue(trial.admin().retry(handle.id()));

    trial.awaitState(SUCCEEDED, handle);
    assertEquals(1, handle.info().attempts());
    assertEquals(1, handle.info().errors().size());
  }

  @Test
  @Needs(RETRIES)
  default void retryEndsABackoffAndKeepsTheAttemptsUsed(Trial trial) {
    JobHandle handle = trial.push(trial.script("flaky").failing(1).backingOff(any -> LONG), PLAIN);
    trial.eventually(() -> assertEquals(1, handle.info().errors().size()));

    assertTrue(trial.admin().retry(handle.id()));

    trial.awaitState(SUCCEEDED, handle);
    assertEquals(2, handle.info().attempts());
  }

  @Test
  @Needs(DELAYS)
  default void aCancelledJobCanBeRetried(Trial trial) {
    JobHandle handle = trial.push("later", LATER);
    assertTrue(trial.admin().cancel(handle.id()));
    assertEquals(CANCELLED, handle.state());

    assertTrue(trial.admin().retry(handle.id()));

    trial.awaitOrder("later");
  }

  @Test
  @Needs(CONTEXT)
  default void aJobCancelledWhileItRanCanBeRetried(Trial trial) {
    Script script = trial.script("job");
    script.doing(
        () -> {
          if (script.runs() == 1) {
            trial.admin().cancel(JobContext.current().id());
          }
        });
    JobHandle handle = trial.pushUntil(CANCELLED, script, PLAIN);

    assertTrue(trial.admin().retry(handle.id()));

    trial.awaitState(SUCCEEDED, handle);
  }

  @Test
  default void aJobThatSucceededIsNotRetried(Trial trial) {
    JobHandle handle = trial.pushUntil(SUCCEEDED, trial.script("job"), PLAIN);

    assertFalse(trial.admin().retry(handle.id()));

    trial.runAnother();
    trial.awaitOrder("job", "another");
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobIsNeitherRetriedNorDeleted(Trial trial) {
    List<Boolean> changed =
        trial.seenByAJob(
            PLAIN,
            () -> {
              String id = JobContext.current().id();
              return List.of(trial.admin().retry(id), trial.admin().delete(id));
            });

    assertEquals(List.of(false, false), changed);
  }

  @Test
  @Needs(DELAYS)
  default void aDeletedWaitingJobIsGoneAndItsHandleSaysCancelled(Trial trial) {
    Script script = trial.script("later");
    JobHandle handle = trial.push(script, LATER);

    delete(trial, script, handle);

    assertEquals(CANCELLED, handle.state());
  }

  @Test
  default void aHandleKnowsHowItsJobEndedAfterItIsDeleted(Trial trial) {
    Script script = trial.script("job");
    JobHandle handle = trial.pushUntil(SUCCEEDED, script, PLAIN);

    delete(trial, script, handle);

    assertEquals(SUCCEEDED, handle.await(Duration.ZERO));
  }

  @Test
  default void anUnknownIdChangesNothing(Trial trial) {
    for (String id : List.of("987654321", "no such id")) {
      assertGone(trial, id);
    }
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPauseHoldsOneNamedQueueUntilItIsResumed(Trial trial) {
    trial.admin().pause("mail");
    trial.admin().pause("mail");
    JobHandle held = trial.push("held", PLAIN.queue("mail"));

    trial.runAnother();
    assertEquals(READY, held.state());

    trial.admin().resume("mail");
    trial.awaitOrder("another", "held");
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPauseLetsTheRunningJobFinishAndHoldsThoseBehindIt(Trial trial) {
    Script behind = trial.script("behind");
    Job work =
        () -> {
          trial.queue().push(behind.job);
          trial.admin().pause(JobOptions.DEFAULT_QUEUE);
        };

    trial.pushUntil(SUCCEEDED, trial.script("running").doing(work), PLAIN);
    trial.pushUntil(SUCCEEDED, trial.script("mail"), PLAIN.queue("mail"));
    assertEquals(0, behind.runs());

    trial.admin().resume(JobOptions.DEFAULT_QUEUE);
    trial.awaitOrder("running", "mail", "behind");
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES, DELAYS})
  default void aPauseHoldsAJobThatFallsDueDuringIt(Trial trial) {
    trial.admin().pause("mail");
    JobHandle held = trial.push("held", PLAIN.queue("mail").delay(Duration.ofMillis(5)));

    trial.awaitState(READY, held);
    trial.runAnother();

    trial.admin().resume("mail");
    trial.awaitOrder("another", "held");
  }

  private static void delete(Trial trial, Script script, JobHandle handle) {
    assertTrue(trial.admin().delete(handle.id()));
    script.absent = true;
    assertGone(trial, handle.id());
  }

  private static void assertGone(Trial trial, String id) {
    assertEquals(Optional.empty(), trial.admin().info(id));
    assertEquals(Optional.empty(), trial.queue().find(id));
    assertFalse(trial.admin().retry(id));
    assertFalse(trial.admin().cancel(id));
    assertFalse(trial.admin().delete(id));
  }
}
