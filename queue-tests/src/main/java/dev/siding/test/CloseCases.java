package dev.siding.test;

import static dev.siding.JobState.SCHEDULED;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.MAX_WAIT;
import static dev.siding.test.Scenario.NEW_THREAD;
import static dev.siding.test.Scenario.PLAIN;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.support.SystemClock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Closing. */
interface CloseCases {
  @Test
  default void aClosedQueueRefusesWorkAndCanBeClosedAgain(Scenario scenario) {
    Job job = scenario.newJob("too late").toBeRefused().probe;
    Queue queue = scenario.queue();

    scenario.closeQueue();

    assertThrows(PushException.class, () -> queue.push(job));
    assertThrows(PushException.class, () -> queue.push(job, PLAIN));
    assertEquals(0, assertThrows(PushException.class, () -> queue.pushAll(List.of(job))).taken());
    assertThrows(PushException.class, () -> queue.submit(() -> 1).join());
    scenario.closeQueue();
    assertEquals(List.of(), scenario.order);
  }

  @Test
  default void awaitCloseReturnsOnceTheQueueHasClosed(Scenario scenario) {
    CompletableFuture<Void> waiter = runAsync(scenario.queue()::awaitClose, NEW_THREAD);
    scenario.runAnother();
    assertFalse(waiter.isDone());

    scenario.closeQueue();

    assertTimeoutPreemptively(MAX_WAIT, waiter::join);
  }

  @Test
  default void closingLosesNoJobThatIsDue(Scenario scenario) {
    List<ScriptedJob> jobs = scenario.newJobs(20);
    jobs.forEach(job -> scenario.queue().push(job.probe));

    scenario.closeQueue();

    int fewest = scenario.contract.keepsWaitingJobs() ? 0 : 1;
    for (ScriptedJob job : jobs) {
      assertTrue(job.runs() >= fewest && job.runs() <= 1, scenario.order::toString);
    }
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  @Needs({DELAYS, CONTEXT})
  default void aJobDueAfterTheCloseIsKeptOrReported(Scenario scenario) {
    ScriptedJob job = scenario.newJob("later");
    scenario.push(job, LATER);

    scenario.closeQueue();

    assertEquals(0, job.runs());
    assertEquals(
        scenario.contract.keepsWaitingJobs()
            ? List.of()
            : List.of(Map.entry(job.probe, JobFailure.Next.NOT_RUN)),
        Lists.transform(scenario.failures, failure -> Map.entry(failure.job(), failure.next())));
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobThatWaitsForARetryIsKeptOrGetsALastAttempt(Scenario scenario) {
    ScriptedJob job = scenario.newJob("broken").failing(9).backingOff(any -> LONG);
    scenario.pushUntil(SCHEDULED, job, PLAIN);

    scenario.closeQueue();

    assertEquals(scenario.contract.keepsWaitingJobs() ? 1 : 2, job.runs());
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobSeesTheCloseAndMayStillPush(Scenario scenario) {
    ScriptedJob child = scenario.newJob("child");

    List<Boolean> closing =
        scenario.seenByAJob(
            PLAIN,
            () -> {
              JobContext context = JobContext.current();
              boolean before = context.closing();
              new Thread(scenario::closeQueue).start();
              Instant deadline = SystemClock.now().plus(MAX_WAIT);
              while (!context.closing() && SystemClock.now().isBefore(deadline)) {
                Thread.sleep(1);
              }
              context.queue().push(child.probe);
              return List.of(before, context.closing());
            });

    assertEquals(List.of(false, true), closing);
  }
}
