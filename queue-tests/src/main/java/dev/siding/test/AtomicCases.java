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
  private static List<Consumer<Consumer<Queue>>> bothStyles(Scenario scenario) {
    return List.of(
        scenario.queue()::pushAtomically, pushes -> scenario.queue().pushBatch(pushes::accept));
  }

  /** Three good jobs, and one that the queue refuses. */
  private static List<Job> endingInARefusal(Scenario scenario) {
    List<Job> jobs =
        Stream.of("a", "b", "c", "bad")
            .<Job>map(name -> scenario.newJob(name).toBeRefused().probe)
            .toList();
    scenario.builder.aroundPush(
        (job, options, next) -> {
          if (job.equals(jobs.get(3))) {
            throw new PushException("Not this one.");
          }
          next.accept(options);
        });
    return jobs;
  }

  @Test
  default void aPushAllThatFailsAnAtomicPushHasTakenNothing(Scenario scenario) {
    List<Job> jobs = endingInARefusal(scenario);

    for (Consumer<Consumer<Queue>> style : bothStyles(scenario)) {
      assertEquals(
          0,
          assertThrows(PushException.class, () -> style.accept(inside -> inside.pushAll(jobs)))
              .taken());
    }

    scenario.runAnother();
    scenario.awaitOrder("another");
  }

  @Test
  default void norHasOneWhoseFailureIsCaughtInside(Scenario scenario) {
    List<Job> jobs = endingInARefusal(scenario);

    for (Consumer<Consumer<Queue>> style : bothStyles(scenario)) {
      style.accept(
          inside -> {
            inside.push(scenario.newJob("before").probe);
            assertEquals(0, assertThrows(PushException.class, () -> inside.pushAll(jobs)).taken());
            inside.push(scenario.newJob("after").probe);
          });
    }

    scenario.awaitOrder("before", "after", "before", "after");
  }

  @Test
  default void workCannotBeSubmittedAsPartOfAnAtomicPush(Scenario scenario) {
    List<Consumer<Queue>> submits =
        List.of(
            inside -> scenario.await(inside.submit(() -> scenario.order.add("submitted"))),
            inside -> inside.asExecutor().execute(() -> scenario.order.add("executed")));

    for (Consumer<Consumer<Queue>> style : bothStyles(scenario)) {
      for (Consumer<Queue> submit : submits) {
        assertThrows(UnsupportedOperationException.class, () -> style.accept(submit));
      }
    }

    scenario.runAnother();
    scenario.awaitOrder("another");
  }
}
