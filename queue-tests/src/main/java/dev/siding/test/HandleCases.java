package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.RUNNING;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.MAX_WAIT;
import static dev.siding.test.Scenario.NEW_THREAD;
import static dev.siding.test.Scenario.PLAIN;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Following and cancelling a job. */
@Needs(HANDLES)
interface HandleCases {
  @Test
  default void aHandleShowsHowItsJobWent(Scenario scenario) {
    scenario.runAnother();
    ScriptedJob job = scenario.newJob("job");
    Instant before = scenario.now();

    JobHandle handle = scenario.pushUntil(SUCCEEDED, job, PLAIN);

    JobInfo info = handle.info();
    assertEquals(handle.id(), info.id());
    assertEquals(Probe.class.getName(), info.type());
    assertTrue(job.isShownBy(info), info::arguments);
    assertEquals(JobOptions.DEFAULT_QUEUE, info.queue());
    assertEquals(1, info.attempts());
    scenario.assertNotBefore(before, info.pushedAt());
    scenario.assertNotBefore(info.endedAt().orElse(info.pushedAt()), scenario.now());
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobIsFoundByItsOwnId(Scenario scenario) {
    JobInfo info =
        scenario.seenByAJob(
            PLAIN, () -> scenario.queue().find(JobContext.current().id()).orElseThrow().info());

    assertEquals(RUNNING, info.state());
    assertEquals(1, info.attempts());
    assertEquals(Optional.empty(), info.endedAt());
  }

  @Test
  default void anUnknownIdFindsNothing(Scenario scenario) {
    scenario.runAnother();

    for (String id : List.of("987654321", "-1", "", "no such id", "9".repeat(40))) {
      assertEquals(Optional.empty(), scenario.queue().find(id), id);
    }
  }

  @Test
  default void awaitReturnsWhenTheJobEnds(Scenario scenario) {
    JobHandle handle = scenario.push("job", PLAIN);
    CompletableFuture<JobState> ended = supplyAsync(() -> handle.await(LONG), NEW_THREAD);

    scenario.awaitState(SUCCEEDED, handle);

    assertEquals(SUCCEEDED, assertTimeoutPreemptively(MAX_WAIT, ended::join));
  }

  @Test
  @Needs(DELAYS)
  default void awaitGivesTheStateAtItsLimit(Scenario scenario) {
    JobHandle handle = scenario.push("later", LATER);

    assertEquals(SCHEDULED, handle.await(Duration.ofMillis(5)));
  }

  @Test
  @Needs(DELAYS)
  default void aJobIsDueWhenItsDelayOrTimeSays(Scenario scenario) {
    JobInfo delayed = scenario.push("delayed", LATER).info();
    Instant time = scenario.now().plus(LONG);
    JobInfo timed = scenario.push("timed", PLAIN.at(time)).info();

    scenario.assertAbout(delayed.pushedAt().plus(LONG), delayed.dueAt());
    scenario.assertAbout(time, timed.dueAt());
  }

  @Test
  @Needs(DELAYS)
  default void aWaitingJobIsCancelledOnceThroughAnyHandle(Scenario scenario) {
    JobHandle handle = scenario.push("later", LATER);

    assertTrue(scenario.queue().find(handle.id()).orElseThrow().cancel());

    assertEquals(CANCELLED, handle.state());
    assertFalse(handle.cancel());
    assertEquals(0, handle.info().attempts());
  }

  @Test
  @Needs(PAUSE)
  default void aCancelledJobNeverRuns(Scenario scenario) {
    scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
    JobHandle handle = scenario.push("cancelled", PLAIN);
    scenario.push("kept", PLAIN);

    assertTrue(handle.cancel());
    scenario.admin().resume(JobOptions.DEFAULT_QUEUE);

    scenario.awaitOrder("kept");
    assertEquals(CANCELLED, handle.state());
  }

  @Test
  default void cancellingAnEndedJobChangesNothing(Scenario scenario) {
    JobHandle handle = scenario.pushUntil(SUCCEEDED, scenario.newJob("job"), PLAIN);

    assertFalse(handle.cancel());
    assertEquals(SUCCEEDED, handle.state());
  }

  @Test
  @Needs(CONTEXT)
  default void aCancelledJobIsInterruptedAndRunsUntilItReturns(Scenario scenario) {
    List<Object> seen = new CopyOnWriteArrayList<>();
    Job work =
        () -> {
          JobContext context = JobContext.current();
          JobHandle own = scenario.queue().find(context.id()).orElseThrow();
          seen.add("cancelled " + context.cancelled());
          CompletableFuture<Boolean> cancel = supplyAsync(own::cancel, NEW_THREAD);
          seen.add("interrupted " + Scenario.waitForInterrupt());
          seen.addAll(List.of(cancel.join(), "cancelled " + context.cancelled(), own.state()));
          throw new InterruptedException();
        };

    scenario.pushUntil(CANCELLED, scenario.newJob("long").doing(work), PLAIN);

    assertEquals(
        List.of("cancelled false", "interrupted true", true, "cancelled true", RUNNING), seen);
    assertFalse(scenario.<Boolean>seenByAJob(PLAIN, Thread::interrupted));
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  @Needs({RETRIES, CONTEXT})
  default void aCancelJustAfterAFailureStopsTheRetry(Scenario scenario) {
    scenario.builder.errorHandler(
        failure -> scenario.queue().find(failure.id()).orElseThrow().cancel());
    ScriptedJob job = scenario.newJob("flaky").failing(1).backingOff(any -> LONG);

    JobHandle handle = scenario.pushUntil(CANCELLED, job, PLAIN);

    assertEquals(1, handle.info().attempts());
  }
}
