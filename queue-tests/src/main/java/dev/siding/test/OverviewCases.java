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
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.ONCE;
import static dev.siding.test.Scenario.PLAIN;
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
  private static JobHandle dieOnce(Scenario scenario, String message) {
    ScriptedJob job = scenario.newJob(message);
    job.doing(
        () -> {
          if (job.runs() == 1) {
            throw new IOException(message);
          }
        });
    return scenario.pushUntil(DEAD, job, ONCE);
  }

  @Test
  default void deadJobsAreGroupedByErrorAndAGroupIsRetriedAlone(Scenario scenario) {
    JobHandle first = dieOnce(scenario, "no user 7");
    JobHandle second = dieOnce(scenario, "no user 4711");
    JobHandle other = dieOnce(scenario, "disk full");

    DeadGroups dead = scenario.admin().deadGroups();

    assertTrue(dead.complete());
    assertEquals(
        List.of("2 java.io.IOException: no user #", "1 java.io.IOException: disk full"),
        dead.groups().stream().map(group -> group.count() + " " + group.error()).toList());
    assertEquals(2, scenario.admin().retryAll(dead.groups().get(0).filter(), total -> {}));
    scenario.awaitState(SUCCEEDED, first);
    scenario.awaitState(SUCCEEDED, second);
    assertEquals(DEAD, other.state());
  }

  @Test
  @Needs({DELAYS, NAMED_QUEUES})
  default void cancelAllAndDeleteAllReachEveryMatchAndNoOtherJob(Scenario scenario) {
    List<ScriptedJob> many = scenario.newJobs(1001);
    scenario
        .queue()
        .pushAll(many.stream().map(job -> job.withOwn(LATER.queue("many")).probe).toList());
    JobHandle cancelled = scenario.push("cancelled", LATER.queue("one"));
    JobHandle spared = scenario.push("spared", LATER);
    List<Long> totals = new ArrayList<>();

    assertEquals(
        1001, scenario.admin().deleteAll(JobFilter.in(SCHEDULED).queue("many"), totals::add));

    many.forEach(job -> job.absent = true);
    assertEquals(List.of(1000L, 1001L), totals);
    assertEquals(1, scenario.admin().cancelAll(JobFilter.in(SCHEDULED).queue("one"), total -> {}));
    assertEquals(CANCELLED, cancelled.state());
    assertEquals(SCHEDULED, spared.state());
  }

  @Test
  @Needs({PAUSE, NAMED_QUEUES})
  default void aPausedQueueIsTroubleWhileJobsWaitInIt(Scenario scenario) {
    JobHandle held = scenario.pushPaused("job", PLAIN);

    assertTrue(scenario.admin().trouble().toString().contains("\"held\" is paused"));

    scenario.resumePaused();
    scenario.awaitState(SUCCEEDED, held);
    assertFalse(scenario.admin().trouble().toString().contains("\"held\""));
  }

  @Test
  default void activityCountsSuccessesAndFailures(Scenario scenario) {
    scenario.settings.setProperty("siding.lease", "2s");
    scenario.pushUntil(SUCCEEDED, scenario.newJob("first"), PLAIN);
    scenario.pushUntil(SUCCEEDED, scenario.newJob("second"), PLAIN);
    dieOnce(scenario, "failure");

    scenario.eventually(
        () -> {
          List<Activity> activity = scenario.admin().activity(Duration.ofMinutes(5));
          assertEquals(2, activity.stream().mapToLong(Activity::succeeded).sum());
          assertEquals(1, activity.stream().mapToLong(Activity::failed).sum());
        });
  }

  @Test
  @Needs({WORKFLOWS, DELAYS})
  default void batchesThatHaveNotEndedAreListedFirst(Scenario scenario) {
    Batch open =
        scenario.queue().pushBatch(batch -> batch.push(scenario.newJob("later").probe, LATER));
    Batch ended = scenario.queue().pushBatch(batch -> batch.push(scenario.newJob("now").probe));

    scenario.eventually(
        () ->
            assertEquals(
                List.of(
                    Map.entry(open.id(), new Batch.Progress(1, 0, 0, 0)),
                    Map.entry(ended.id(), new Batch.Progress(1, 1, 0, 0))),
                scenario.admin().batches().stream()
                    .map(batch -> Map.entry(batch.id(), batch.progress()))
                    .toList()));
  }

  @Test
  @Needs({LIMITS, PAUSE, NAMED_QUEUES})
  default void aKeyIsBusyWhileJobsWaitAtIt(Scenario scenario) {
    JobOptions limited = PLAIN.concurrency("printer", 1);
    JobHandle holder = scenario.pushPaused("holder", limited);
    assertEquals(List.of(), scenario.admin().busyKeys());
    JobHandle waiter = scenario.push("waiter", limited);

    scenario.eventually(
        () ->
            assertEquals(
                List.of(
                    new KeyInfo("concurrency", "printer", "1 at a time", List.of(holder.id()), 1)),
                scenario.admin().busyKeys()));

    scenario.resumePaused();
    scenario.awaitState(SUCCEEDED, waiter);
    assertEquals(List.of(), scenario.admin().busyKeys());
  }
}
