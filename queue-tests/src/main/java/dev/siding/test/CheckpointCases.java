package dev.siding.test;

import static dev.siding.JobState.CANCELLED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.PLAIN;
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
  default void aRetryResumesAfterTheLastStepAndAtItsCursor(Scenario scenario) {
    Job work =
        () -> {
          JobContext context = JobContext.current();
          context.step("fetch", () -> context.checkpoint("the first step's own"));
          context.step("parse", () -> scenario.order.add("parse"));
          context.step(
              "store",
              () -> {
                scenario.order.add("store from " + context.cursor().orElse("the start"));
                context.checkpoint("row 5");
                if (context.attempt() == 1) {
                  throw new IOException("failure");
                }
              });
        };

    scenario.pushUntil(SUCCEEDED, scenario.newJob("run").doing(work), PLAIN);

    scenario.awaitOrder("run", "parse", "store from the start", "run", "store from row 5");
  }

  @Test
  default void progressShowsDuringTheRunAndTheResultAfterIt(Scenario scenario) {
    CompletableFuture<JobInfo> during = new CompletableFuture<>();
    Job work =
        () -> {
          JobContext context = JobContext.current();
          context.progress(1, 2);
          context.checkpoint("half");
          during.complete(scenario.admin().info(context.id()).orElseThrow());
          context.progress(2, 2);
          context.result("2 rows \"stored\"\n");
        };

    JobInfo after = scenario.pushUntil(SUCCEEDED, scenario.newJob("run").doing(work), PLAIN).info();

    assertEquals(Optional.of(new JobInfo.Progress(1, 2)), scenario.await(during).progress());
    assertEquals(Optional.of(new JobInfo.Progress(2, 2)), after.progress());
    assertEquals(Optional.of("2 rows \"stored\"\n"), after.result());
  }

  @Test
  default void aResultAloneReachesTheHandle(Scenario scenario) {
    ScriptedJob job = scenario.newJob("run").doing(() -> JobContext.current().result("42"));

    assertEquals(Optional.of("42"), scenario.pushUntil(SUCCEEDED, job, PLAIN).info().result());
  }

  @Test
  default void aCancelledJobStopsAtItsNextCheckpoint(Scenario scenario) {
    Job work =
        () -> {
          JobContext context = JobContext.current();
          scenario.admin().cancel(context.id());
          context.checkpoint("here");
          scenario.order.add("went on");
        };

    scenario.pushUntil(CANCELLED, scenario.newJob("run").doing(work), PLAIN);

    scenario.awaitOrder("run");
  }
}
