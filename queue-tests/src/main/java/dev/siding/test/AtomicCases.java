package dev.siding.test;

import static dev.siding.test.QueueContract.Feature.WORKFLOWS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.siding.Job;
import dev.siding.PushException;
import dev.siding.Queue;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The queue that pushAtomically and pushBatch hand out. */
@Needs(WORKFLOWS)
interface AtomicCases {
  private static List<Consumer<Consumer<Queue>>> bothWays(Trial trial) {
    return List.of(
        trial.queue()::pushAtomically, pushes -> trial.queue().pushBatch(pushes::accept));
  }

  /** Three good jobs, and one that the queue refuses. */
  private static List<Job> endingInARefusal(Trial trial) {
    List<Job> jobs =
        Stream.of("a", "b", "c", "bad")
            .<Job>map(name -> trial.script(name).toBeRefused().job)
            .toList();
    trial.builder.aroundPush(
        (job, options, next) -> {
          if (job.equals(jobs.get(3))) {
            throw new PushException("Not this one.");
          }
          next.accept(options);
        });
    return jobs;
  }

  @Test
  default void aPushAllThatFailsAnAtomicPushHasTakenNothing(Trial trial) {
    List<Job> jobs = endingInARefusal(trial);

    for (Consumer<Consumer<Queue>> way : bothWays(trial)) {
      assertEquals(
          0,
          assertThrows(PushException.class, () -> way.accept(inside -> inside.pushAll(jobs)))
              .taken());
    }

    trial.runAnother();
    trial.awaitOrder("another");
  }

  @Test
  default void norHasOneWhoseFailureIsCaughtInside(Trial trial) {
    List<Job> jobs = endingInARefusal(trial);

    for (Consumer<Consumer<Queue>> way : bothWays(trial)) {
      way.accept(
          inside -> {
            inside.push(trial.script("before").job);
            assertEquals(0, assertThrows(PushException.class, () -> inside.pushAll(jobs)).taken());
            inside.push(trial.script("after").job);
          });
    }

    trial.awaitOrder("before", "after", "before", "after");
  }

  @Test
  default void workCannotBeSubmittedAsPartOfAnAtomicPush(Trial trial) {
    List<Consumer<Queue>> submits =
        List.of(
            inside -> trial.await(inside.submit(() -> trial.order.add("submitted"))),
            inside -> inside.asExecutor().execute(() -> trial.order.add("executed")));

    for (Consumer<Consumer<Queue>> way : bothWays(trial)) {
      for (Consumer<Queue> submit : submits) {
        assertThrows(UnsupportedOperationException.class, () -> way.accept(submit));
      }
    }

    trial.runAnother();
    trial.awaitOrder("another");
  }
}
