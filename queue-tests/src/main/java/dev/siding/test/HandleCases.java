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
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.NEW_THREAD;
import static dev.siding.test.Trial.PATIENCE;
import static dev.siding.test.Trial.PLAIN;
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
  default void aHandleShowsHowItsJobWent(Trial trial) {
    trial.runAnother();
    Script script = trial.script("job");
    Instant before = trial.now();

    JobHandle handle = trial.pushUntil(SUCCEEDED, script, PLAIN);

    JobInfo info = handle.info();
    assertEquals(handle.id(), info.id());
    assertEquals(Probe.class.getName(), info.type());
    assertTrue(script.isShownBy(info), info::arguments);
    assertEquals(JobOptions.DEFAULT_QUEUE, info.queue());
    assertEquals(1, info.attempts());
    trial.assertNotBefore(before, info.pushedAt());
    trial.assertNotBefore(info.endedAt().orElse(info.pushedAt()), trial.now());
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobIsFoundByItsOwnId(Trial trial) {
    JobInfo info =
        trial.seenByAJob(
            PLAIN, () -> trial.queue().find(JobContext.current().id()).orElseThrow().info());

    assertEquals(RUNNING, info.state());
    assertEquals(1, info.attempts());
    assertEquals(Optional.empty(), info.endedAt());
  }

  @Test
  default void anUnknownIdFindsNothing(Trial trial) {
    trial.runAnother();

    for (String id : List.of("987654321", "-1", "", "no such id", "9".repeat(40))) {
      assertEquals(Optional.empty(), trial.queue().find(id), id);
    }
  }

  @Test
  default void awaitReturnsWhenTheJobEnds(Trial trial) {
    JobHandle handle = trial.push("job", PLAIN);
    CompletableFuture<JobState> ended = supplyAsync(() -> handle.await(LONG), NEW_THREAD);

    trial.awaitState(SUCCEEDED, handle);

    assertEquals(SUCCEEDED, assertTimeoutPreemptively(PATIENCE, ended::join));
  }

  @Test
  @Needs(DELAYS)
  default void awaitGivesTheStateAtItsLimit(Trial trial) {
    JobHandle handle = trial.push("later", LATER);

    assertEquals(SCHEDULED, handle.await(Duration.ofMillis(5)));
  }

  @Test
  @Needs(DELAYS)
  default void aJobIsDueWhenItsDelayOrTimeSays(Trial trial) {
    JobInfo delayed = trial.push("delayed", LATER).info();
    Instant time = trial.now().plus(LONG);
    JobInfo timed = trial.push("timed", PLAIN.at(time)).info();

    trial.assertAbout(delayed.pushedAt().plus(LONG), delayed.dueAt());
    trial.assertAbout(time, timed.dueAt());
  }

  @Test
  @Needs(DELAYS)
  default void aWaitingJobIsCancelledOnceThroughAnyHandle(Trial trial) {
    JobHandle handle = trial.push("later", LATER);

    assertTrue(trial.queue().find(handle.id()).orElseThrow().cancel());

    assertEquals(CANCELLED, handle.state());
    assertFalse(handle.cancel());
    assertEquals(0, handle.info().attempts());
  }

  @Test
  @Needs(PAUSE)
  default void aCancelledJobNeverRuns(Trial trial) {
    trial.admin().pause(JobOptions.DEFAULT_QUEUE);
    JobHandle handle = trial.push("cancelled", PLAIN);
    trial.push("kept", PLAIN);

    assertTrue(handle.cancel());
    trial.admin().resume(JobOptions.DEFAULT_QUEUE);

    trial.awaitOrder("kept");
    assertEquals(CANCELLED, handle.state());
  }

  @Test
  default void cancellingAnEndedJobChangesNothing(Trial trial) {
    JobHandle handle = trial.pushUntil(SUCCEEDED, trial.script("job"), PLAIN);

    assertFalse(handle.cancel());
    assertEquals(SUCCEEDED, handle.state());
  }

  @Test
  @Needs(CONTEXT)
  default void aCancelledJobIsInterruptedAndRunsUntilItReturns(Trial trial) {
    List<Object> seen = new CopyOnWriteArrayList<>();
    Job work =
        () -> {
          JobContext context = JobContext.current();
          JobHandle own = trial.queue().find(context.id()).orElseThrow();
          seen.add("cancelled " + context.cancelled());
          CompletableFuture<Boolean> cancel = supplyAsync(own::cancel, NEW_THREAD);
          seen.add("interrupted " + Trial.waitForInterrupt());
          seen.addAll(List.of(cancel.join(), "cancelled " + context.cancelled(), own.state()));
          throw new InterruptedException();
        };

    trial.pushUntil(CANCELLED, trial.script("long").doing(work), PLAIN);

    assertEquals(
        List.of("cancelled false", "interrupted true", true, "cancelled true", RUNNING), seen);
    assertFalse(trial.<Boolean>seenByAJob(PLAIN, Thread::interrupted));
    assertEquals(List.of(), trial.failures);
  }

  @Test
  @Needs({RETRIES, CONTEXT})
  default void aCancelJustAfterAFailureStopsTheRetry(Trial trial) {
    trial.builder.errorHandler(failure -> trial.queue().find(failure.id()).orElseThrow().cancel());
    Script script = trial.script("flaky").failing(1).backingOff(any -> LONG);

    JobHandle handle = trial.pushUntil(CANCELLED, script, PLAIN);

    assertEquals(1, handle.info().attempts());
  }
}
