package dev.siding.test;

import static dev.siding.JobState.BLOCKED;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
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
  default void jobsWithALimitOfOneStartInPushOrder(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    scenario.inEachPushStyle(
        style -> {
          for (JobOptions key : List.of(PLAIN.ordered("file"), PLAIN.concurrency("file", 1))) {
            scenario.order.clear();
            style.push(
                scenario,
                Stream.of("a", "b", "c").map(name -> scenario.newJob(name).withOwn(key)).toList());
            style.push(scenario, scenario.newJob("d").withOwn(key));

            scenario.awaitOrder("a", "b", "c", "d");
          }
        });
  }

  @Test
  default void pushesThatRaceFinishesNeverExceedTheLimitAndStrandNobody(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    Semaphore slots = new Semaphore(2);
    Job work =
        () -> {
          assertTrue(slots.tryAcquire(), "A third job ran beside two.");
          Thread.sleep(1);
          slots.release();
        };

    scenario.inEachPushStyle(
        style ->
            style.push(
                scenario,
                scenario.newJobs(8).stream()
                    .map(job -> job.doing(work).withOwn(PLAIN.concurrency("api", 2)))
                    .toList()));

    scenario.eventually(
        () -> assertEquals(scenario.jobs.size(), scenario.admin().count(SUCCEEDED)));
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  @Needs(RETRIES)
  default void aJobThatWaitsForARetryKeepsItsOrderedKeyButGivesUpItsSlot(Scenario scenario) {
    JobOptions slot = PLAIN.concurrency("api", 1);
    JobHandle first =
        scenario.push(
            scenario.newJob("first").failing(1).backingOff(attempt -> LONG), slot.ordered("file"));
    JobHandle next = scenario.push("next in order", PLAIN.ordered("file"));

    scenario.pushUntil(SUCCEEDED, scenario.newJob("next for the slot"), slot);

    scenario.awaitWhy(next, "ordered key \"file\"", "job " + first.id());
    assertTrue(scenario.admin().retry(first.id()));
    scenario.awaitOrder("first", "next for the slot", "first", "next in order");
  }

  @Test
  @Needs(PAUSE)
  default void aHolderThatDiesOrIsCancelledOrDeletedLetsTheNextGo(Scenario scenario) {
    for (JobOptions key : List.of(PLAIN.ordered("file"), PLAIN.concurrency("file", 1))) {
      scenario.order.clear();
      JobHandle cancelled = scenario.pushPaused("cancelled", key);
      JobHandle waiter = scenario.push("cancelled while it waits", key);
      JobHandle deleted =
          scenario.push(
              scenario.newJob("deleted").toBeRefused(), key.queue(cancelled.info().queue()));
      scenario.push(scenario.newJob("dies").givingUpOnce(), key);
      JobHandle last = scenario.push("last", key);

      assertTrue(waiter.cancel());
      assertTrue(cancelled.cancel());
      scenario.awaitState(READY, deleted);
      assertTrue(scenario.admin().delete(deleted.id()));

      scenario.awaitState(SUCCEEDED, last);
      scenario.awaitOrder("dies", "last");
    }
  }

  @Test
  @Needs(PAUSE)
  default void aTenantsBacklogHoldsNoSlotOfASharedKey(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          JobOptions shared = PLAIN.concurrency("all " + style, 2);
          JobOptions busy = shared.concurrency("busy tenant", 1);
          scenario.pushPaused("holder", busy);
          style.push(
              scenario, scenario.newJob("a").withOwn(busy), scenario.newJob("b").withOwn(busy));

          style.push(
              scenario, scenario.newJob("quiet").withOwn(shared.concurrency("quiet tenant", 1)));

          scenario.awaitOrder("quiet");
          scenario.resumePaused();
          scenario.awaitOrder("quiet", "holder", "a", "b");
        });
  }

  @Test
  default void jobsThatNameTheSameKeysInOppositeOrdersAllRun(Scenario scenario) {
    scenario.settings.setProperty("siding.workers", "4");
    scenario.inEachPushStyle(
        style -> {
          style.push(
              scenario,
              scenario
                  .newJob("a")
                  .withOwn(PLAIN.ordered("x").concurrency("p", 1).concurrency("q", 2)),
              scenario
                  .newJob("b")
                  .withOwn(PLAIN.ordered("y").ordered("x").concurrency("q", 1).concurrency("p", 2)),
              scenario.newJob("c").withOwn(PLAIN.ordered("x").ordered("y")),
              scenario.newJob("d").withOwn(PLAIN.ordered("y").concurrency("p", 1)));

          scenario.awaitOrder("a", "b", "c", "d");
        });
  }

  @Test
  @Needs(PAUSE)
  default void theNewestLimitWins(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          JobOptions one = PLAIN.concurrency(style.name(), 1);
          JobHandle holder = scenario.pushPaused("holder", one);
          JobHandle blocked = scenario.pushUntil(BLOCKED, scenario.newJob("blocked"), one);
          scenario.awaitWhy(
              blocked, "concurrency key \"" + style + "\"", "full at 1", "job " + holder.id());

          style.push(
              scenario, scenario.newJob("wider").withOwn(PLAIN.concurrency(style.name(), 2)));
          scenario.awaitOrder("blocked", "wider");

          style.push(scenario, scenario.newJob("narrower").withOwn(one));
          scenario.runAnother();
          scenario.resumePaused();
          scenario.awaitOrder("blocked", "wider", "another", "holder", "narrower");
        });
  }
}
