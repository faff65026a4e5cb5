package dev.siding.test;

import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Work with a result. It is never stored, so it may be a lambda. */
interface SubmitCases {
  @Test
  default void submittedWorkGivesItsResult(Scenario scenario) {
    assertEquals(42, scenario.await(scenario.queue().submit(() -> 6 * 7)));
  }

  @Test
  default void submittedWorkIsTriedOnceAndItsFailureGoesToTheFutureAlone(Scenario scenario) {
    IOException error = new IOException("no luck");
    AtomicInteger tries = new AtomicInteger();

    CompletableFuture<Object> future =
        scenario
            .queue()
            .submit(
                () -> {
                  tries.incrementAndGet();
                  throw error;
                });

    assertSame(
        error, assertThrows(CompletionException.class, () -> scenario.await(future)).getCause());
    scenario.runAnother();
    assertEquals(1, tries.get());
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  default void aJobOnTheOnlyWorkerCanWaitForWorkThatItSubmits(Scenario scenario) {
    assertEquals(
        "done", scenario.seenByAJob(PLAIN, () -> scenario.queue().submit(() -> "done").get()));
  }

  @Test
  default void theQueueServesAsAnExecutor(Scenario scenario) {
    Executor executor = scenario.queue().asExecutor();

    assertEquals("done", scenario.await(CompletableFuture.supplyAsync(() -> "done", executor)));
  }
}
