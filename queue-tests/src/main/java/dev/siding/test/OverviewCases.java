package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.NAMED_QUEUES;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.WORKFLOWS;
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.ONCE;
import static dev.siding.test.Trial.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.admin.Activity;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.KeyInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What {@link QueueAdmin} says of a whole queue, and does to many jobs at once. */
@Needs({ADMIN, HANDLES})
interface OverviewCases {
  @CanIgnoreReturnValue
  private static JobHandle dieOnce(Trial trial, String message) {
    Script script = trial.script(message);
    script.doing(
        () -> {
          if (script.runs() == 1) {
            throw new IOException(message);
          }
        });
    return trial.pushUntil(DEAD, script, ONCE);
  }

  @Test
  default void deadJobsAreGroupedByErrorAndAGroupIsRetriedAlone(Trial trial) {
    JobHandle first = dieOnce(trial, "no user 7");
    JobHandle second = dieOnce(trial, "no user 4711");
    JobHandle other = dieOnce(trial, "disk full");

    DeadGroups dead = trial.admin().deadGroups();

    assertTrue(dead.complete());
    assertEquals(
        List.of("2 java.io.IOException: no user #", "1 java.io.IOException: disk full"),
        dead.groups().stream().map(group -> group.count() + " " + group.error()).toList());
    assertEquals(2, trial.admin().retryAll(dead.groups().get(0).filter(), total -> {}));
    trial.awaitState(SUCCEEDED, first);
    trial.awaitState(SUCCEEDED, second);
    assertEquals(DEAD, other.state());
  }

  @Test
  @Needs({DELAYS, NAMED_QUEUES})
  default void cancelAllAndDeleteAllReachEveryMatchAndNoOtherJob(Trial trial) {
    List<Script> many = trial.scripts(1001);
    trial
        .queue()
        .pushAll(many.stream().map(script -> script.withOwn(LATER.queue("many")).job).toList());
    JobHandle cancelled = trial.push("cancelled", LATER.queue("one"));
    JobHandle spared = trial.push("spared", LATER);
    List<Long> totals = new ArrayList<>();

    assertEquals(1001, trial.admin().deleteAll(JobFilter.in(SCHEDULED).queue("many"), totals::add));

    many.forEach(script -> script.absent = true);
    assertEquals(List.of(1000L, 1001L), totals);
    assertEquals(1, trial.admin().cancelAll(JobFilter.in(SCHEDULED).queue("one"), total -> {}));
    assertEquals(CANCELLED, cancelled.state());
    assertEquals(SCHEDULED, spared.state());
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPausedQueueIsTroubleWhileJobsWaitInIt(Trial trial) {
    JobHandle held = trial.pushHeld("job", PLAIN);

    assertTrue(trial.admin().trouble().toString().contains("\"held\" is paused"));

    trial.letGo();
    trial.awaitState(SUCCEEDED, held);
    assertFalse(trial.admin().trouble().toString().contains("\"held\""));
  }

  @Test
  default void activityCountsSuccessesAndFailures(Trial trial) {
    trial.settings.setProperty("siding.lease", "2s");
    trial.pushUntil(SUCCEEDED, trial.script("first"), PLAIN);
    trial.pushUntil(SUCCEEDED, trial.script("second"), PLAIN);
    dieOnce(trial, "failure");

    trial.eventually(
        () -> {
          List<Activity> activity = trial.admin().activity(Duration.ofMinutes(5));
          assertEquals(2, activity.stream().mapToLong(Activity::succeeded).sum());
          assertEquals(1, activity.stream().mapToLong(Activity::failed).sum());
        });
  }

  @Test
  @Needs({WORKFLOWS, DELAYS})
  default void batchesThatHaveNotEndedAreListedFirst(Trial trial) {
    Batch open = trial.queue().pushBatch(batch -> batch.push(trial.script("later").job, LATER));
    Batch ended = trial.queue().pushBatch(batch -> batch.push(trial.script("now").job));

    trial.eventually(
        () ->
            assertEquals(
                List.of(
                    Map.entry(open.id(), new Batch.Progress(1, 0, 0, 0)),
                    Map.entry(ended.id(), new Batch.Progress(1, 1, 0, 0))),
                trial.admin().batches().stream()
                    .map(batch -> Map.entry(batch.id(), batch.progress()))
                    .toList()));
  }

  @Test
  @Needs({LIMITS, PAUSE, NAMED_QUEUES})
  default void aKeyIsBusyWhileJobsWaitAtIt(Trial trial) {
    JobOptions limited = PLAIN.concurrency("printer", 1);
    JobHandle holder = trial.pushHeld("holder", limited);
    assertEquals(List.of(), trial.admin().busyKeys());
    JobHandle waiter = trial.push("waiter", limited);

    trial.eventually(
        () ->
            assertEquals(
                List.of(
                    new KeyInfo("concurrency", "printer", "1 at a time", List.of(holder.id()), 1)),
                trial.admin().busyKeys()));

    trial.letGo();
    trial.awaitState(SUCCEEDED, waiter);
    assertEquals(List.of(), trial.admin().busyKeys());
  }
}
