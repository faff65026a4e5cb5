package dev.siding.test;

import static dev.siding.test.Trial.PLAIN;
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
  default void submittedWorkGivesItsResult(Trial trial) {
    assertEquals(42, trial.await(trial.queue().submit(() -> 6 * 7)));
  }

  @Test
  default void submittedWorkIsTriedOnceAndItsFailureGoesToTheFutureAlone(Trial trial) {
    IOException error = new IOException("no luck");
    AtomicInteger tries = new AtomicInteger();

    CompletableFuture<Object> future =
        trial
            .queue()
            .submit(
                () -> {
                  tries.incrementAndGet();
                  throw error;
                });

    assertSame(
        error, assertThrows(CompletionException.class, () -> trial.await(future)).getCause());
    trial.runAnother();
    assertEquals(1, tries.get());
    assertEquals(List.of(), trial.failures);
  }

  @Test
  default void aJobOnTheOnlyWorkerCanWaitForWorkThatItSubmits(Trial trial) {
    assertEquals("done", trial.seenByAJob(PLAIN, () -> trial.queue().submit(() -> "done").get()));
  }

  @Test
  default void theQueueServesAsAnExecutor(Trial trial) {
    Executor executor = trial.queue().asExecutor();

    assertEquals("done", trial.await(CompletableFuture.supplyAsync(() -> "done", executor)));
  }
}
