package dev.siding.test;

import static dev.siding.JobState.SCHEDULED;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.NEW_THREAD;
import static dev.siding.test.Trial.PATIENCE;
import static dev.siding.test.Trial.PLAIN;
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
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Closing. */
interface CloseCases {
  @Test
  default void aClosedQueueRefusesWorkAndCanBeClosedAgain(Trial trial) {
    Job job = trial.script("too late").toBeRefused().job;
    Queue queue = trial.queue();

    trial.closeQueue();

    assertThrows(PushException.class, () -> queue.push(job));
    assertThrows(PushException.class, () -> queue.push(job, PLAIN));
    assertEquals(0, assertThrows(PushException.class, () -> queue.pushAll(List.of(job))).taken());
    assertThrows(PushException.class, () -> queue.submit(() -> 1).join());
    trial.closeQueue();
    assertEquals(List.of(), trial.order);
  }

  @Test
  default void awaitCloseReturnsOnceTheQueueHasClosed(Trial trial) {
    CompletableFuture<Void> waiter = runAsync(trial.queue()::awaitClose, NEW_THREAD);
    trial.runAnother();
    assertFalse(waiter.isDone());

    trial.closeQueue();

    assertTimeoutPreemptively(PATIENCE, waiter::join);
  }

  @Test
  default void closingLosesNoJobThatIsDue(Trial trial) {
    List<Script> scripts = trial.scripts(20);
    scripts.forEach(script -> trial.queue().push(script.job));

    trial.closeQueue();

    int fewest = trial.contract.keepsWaitingJobs() ? 0 : 1;
    for (Script script : scripts) {
      assertTrue(script.runs() >= fewest && script.runs() <= 1, trial.order::toString);
    }
    assertEquals(List.of(), trial.failures);
  }

  @Test
  @Needs({DELAYS, CONTEXT})
  default void aJobDueAfterTheCloseIsKeptOrReported(Trial trial) {
    Script script = trial.script("later");
    trial.push(script, LATER);

    trial.closeQueue();

    assertEquals(0, script.runs());
    assertEquals(
        trial.contract.keepsWaitingJobs()
            ? List.of()
            : List.of(Map.entry(script.job, JobFailure.Next.NOT_RUN)),
        Lists.transform(trial.failures, failure -> Map.entry(failure.job(), failure.next())));
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobThatWaitsForARetryIsKeptOrGetsALastAttempt(Trial trial) {
    Script script = trial.script("broken").failing(9).backingOff(any -> LONG);
    trial.pushUntil(SCHEDULED, script, PLAIN);

    trial.closeQueue();

    assertEquals(trial.contract.keepsWaitingJobs() ? 1 : 2, script.runs());
  }

  @Test
  @Needs(CONTEXT)
  default void aRunningJobSeesTheCloseAndMayStillPush(Trial trial) {
    Script child = trial.script("child");

    List<Boolean> closing =
        trial.seenByAJob(
            PLAIN,
            () -> {
              JobContext context = JobContext.current();
              boolean before = context.closing();
              new Thread(trial::closeQueue).start();
              Instant deadline = Instant.now().plus(PATIENCE);
              while (!context.closing() && Instant.now().isBefore(deadline)) {
                Thread.sleep(1);
              }
              context.queue().push(child.job);
              return List.of(before, context.closing());
            });

    assertEquals(List.of(false, true), closing);
  }
}
