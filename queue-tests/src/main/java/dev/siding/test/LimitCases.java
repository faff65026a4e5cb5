package dev.siding.test;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Ordered and concurrency keys. */
@Needs({LIMITS, HANDLES, ADMIN})
interface LimitCases {
  @Test
  default void jobsWithALimitOfOneStartInPushOrder(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    trial.inEachWay(
        way -> {
          for (JobOptions key : List.of(PLAIN.ordered("file"), PLAIN.concurrency("file", 1))) {
            trial.order.clear();
            way.push(
                trial,
                Stream.of("a", "b", "c").map(name -> trial.script(name).withOwn(key)).toList());
            way.push(trial, trial.script("d").withOwn(key));

            trial.awaitOrder("a", "b", "c", "d");
          }
        });
  }

  @Test
  default void pushesThatRaceFinishesNeverExceedTheLimitAndStrandNobody(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    Semaphore slots = new Semaphore(2);
    Job work =
        () -> {
          assertTrue(slots.tryAcquire(), "A third job ran beside two.");
          Thread.sleep(1);
          slots.release();
        };

    trial.inEachWay(
        way ->
            way.push(
                trial,
                trial.scripts(8).stream()
                    .map(script -> script.doing(work).withOwn(PLAIN.concurrency("api", 2)))
                    .toList()));

    trial.eventually(() -> assertEquals(trial.scripts.size(), trial.admin().count(SUCCEEDED)));
    assertEquals(List.of(), trial.failures);
  }

  @Test
  @Needs(RETRIES)
  default void aJobThatWaitsForARetryKeepsItsOrderedPlaceButGivesUpItsSlot(Trial trial) {
    JobOptions slot = PLAIN.concurrency("api", 1);
    JobHandle first =
        trial.push(
            trial.script("first").failing(1).backingOff(attempt -> LONG), slot.ordered("file"));
    JobHandle next = trial.push("next in order", PLAIN.ordered("file"));

    trial.pushUntil(SUCCEEDED, trial.script("next for the slot"), slot);

    trial.awaitWhy(next, "ordered key \"file\"", "job " + first.id());
    assertTrue(trial.admin().retry(first.id()));
    trial.awaitOrder("first", "next for the slot", "first", "next in order");
  }

  @Test
  @Needs(PAUSE)
  default void aHolderThatDiesOrIsCancelledOrDeletedLetsTheNextGo(Trial trial) {
    for (JobOptions key : List.of(PLAIN.ordered("file"), PLAIN.concurrency("file", 1))) {
      trial.order.clear();
      JobHandle cancelled = trial.pushHeld("cancelled", key);
      JobHandle waiter = trial.push("cancelled while it waits", key);
      JobHandle deleted =
          trial.push(trial.script("deleted").toBeRefused(), key.queue(cancelled.info().queue()));
      trial.push(trial.script("dies").givingUpOnce(), key);
      JobHandle last = trial.push("last", key);

      assertTrue(waiter.cancel());
      assertTrue(cancelled.cancel());
      trial.awaitState(READY, deleted);
      assertTrue(trial.admin().delete(deleted.id()));

      trial.awaitState(SUCCEEDED, last);
      trial.awaitOrder("dies", "last");
    }
  }

  @Test
  @Needs(PAUSE)
  default void aTenantsBacklogHoldsNoSlotOfASharedKey(Trial trial) {
    trial.inEachWay(
        way -> {
          JobOptions shared = PLAIN.concurrency("all " + way, 2);
          JobOptions busy = shared.concurrency("busy tenant", 1);
          trial.pushHeld("holder", busy);
          way.push(trial, trial.script("a").withOwn(busy), trial.script("b").withOwn(busy));

          way.push(trial, trial.script("quiet").withOwn(shared.concurrency("quiet tenant", 1)));

          trial.awaitOrder("quiet");
          trial.letGo();
          trial.awaitOrder("quiet", "holder", "a", "b");
        });
  }

  @Test
  default void jobsThatNameTheSameKeysInOppositeOrdersAllRun(Trial trial) {
    trial.settings.setProperty("siding.workers", "4");
    trial.inEachWay(
        way -> {
          way.push(
              trial,
              trial.script("a").withOwn(PLAIN.ordered("x").concurrency("p", 1).concurrency("q", 2)),
              trial
                  .script("b")
                  .withOwn(PLAIN.ordered("y").ordered("x").concurrency("q", 1).concurrency("p", 2)),
              trial.script("c").withOwn(PLAIN.ordered("x").ordered("y")),
              trial.script("d").withOwn(PLAIN.ordered("y").concurrency("p", 1)));

          trial.awaitOrder("a", "b", "c", "d");
        });
  }

  @Test
  @Needs(PAUSE)
  default void theNewestLimitWins(Trial trial) {
    trial.inEachWay(
        way -> {
          JobOptions one = PLAIN.concurrency(way.name(), 1);
          JobHandle holder = trial.pushHeld("holder", one);
          JobHandle blocked = trial.pushUntil(BLOCKED, trial.script("blocked"), one);
          trial.awaitWhy(
              blocked, "concurrency key \"" + way + "\"", "full at 1", "job " + holder.id());

          way.push(trial, trial.script("wider").withOwn(PLAIN.concurrency(way.name(), 2)));
          trial.awaitOrder("blocked", "wider");

          way.push(trial, trial.script("narrower").withOwn(one));
          trial.runAnother();
          trial.letGo();
          trial.awaitOrder("blocked", "wider", "another", "holder", "narrower");
        });
  }
}
