package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Trial.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobInfo;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What a long job saves as it goes. */
@Needs({CONTEXT, HANDLES, ADMIN})
interface CheckpointCases {
  @Test
  @Needs(RETRIES)
  default void aRetryResumesAfterTheLastStepAndAtItsCursor(Trial trial) {
    Job work =
        () -> {
          JobContext context = JobContext.current();
          context.step("fetch", () -> context.checkpoint("the first step's own"));
          context.step("parse", () -> trial.order.add("parse"));
          context.step(
              "store",
              () -> {
                trial.order.add("store from " + context.cursor().orElse("the start"));
                context.checkpoint("row 5");
                if (context.attempt() == 1) {
                  throw new IOException("failure");
                }
              });
        };

    trial.pushUntil(SUCCEEDED, trial.script("run").doing(work), PLAIN);

    trial.awaitOrder("run", "parse", "store from the start", "run", "store from row 5");
  }

  @Test
  default void progressShowsDuringTheRunAndTheResultAfterIt(Trial trial) {
    CompletableFuture<JobInfo> during = new CompletableFuture<>();
    Job work =
        () -> {
          JobContext context = JobContext.current();
          context.progress(1, 2);
          context.checkpoint("half");
          during.complete(trial.admin().info(context.id()).orElseThrow());
          context.progress(2, 2);
          context.result("2 rows \"stored\"\n");
        };

    JobInfo after = trial.pushUntil(SUCCEEDED, trial.script("run").doing(work), PLAIN).info();

    assertEquals(Optional.of(new JobInfo.Progress(1, 2)), trial.await(during).progress());
    assertEquals(Optional.of(new JobInfo.Progress(2, 2)), after.progress());
    assertEquals(Optional.of("2 rows \"stored\"\n"), after.result());
  }

  @Test
  default void aResultAloneReachesTheHandle(Trial trial) {
    Script script = trial.script("run").doing(() -> JobContext.current().result("42"));

    assertEquals(Optional.of("42"), trial.pushUntil(SUCCEEDED, script, PLAIN).info().result());
  }

  @Test
  default void aCancelledJobStopsAtItsNextCheckpoint(Trial trial) {
    Job work =
        () -> {
          JobContext context = JobContext.current();
          trial.admin().cancel(context.id());
          context.checkpoint("here");
          trial.order.add("went on");
        };

    trial.pushUntil(CANCELLED, trial.script("run").doing(work), PLAIN);

    trial.awaitOrder("run");
  }
}
