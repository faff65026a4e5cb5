package dev.siding.test;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.UNIQUE;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Pushes that add nothing, because such a job is there already. */
@Needs({UNIQUE, HANDLES})
interface UniqueCases {
  @Test
  @Needs(DELAYS)
  default void whileAJobWaitsAnotherWithItsKeyAddsNothing(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          for (JobOptions key : List.of(LATER.unique(style.name()), LATER.coalesce(style.name()))) {
            ScriptedJob first = scenario.newJob("first").withOwn(key);
            style.push(scenario, first, scenario.newJob("beside it").withOwn(key).toBeRefused());
            style.push(scenario, scenario.newJob("after it").withOwn(key).toBeRefused());

            JobHandle duplicate = scenario.push(scenario.newJob("duplicate").toBeRefused(), key);

            assertTrue(duplicate.duplicate());
            assertTrue(first.isShownBy(duplicate.info()));
            assertTrue(duplicate.cancel());
            assertFalse(scenario.push("successor", key).duplicate());
          }
        });
  }

  @Test
  default void aUniqueKeyIsHeldThroughTheRunAndFreeAfterIt(Scenario scenario) {
    JobOptions key = PLAIN.unique("report");
    ScriptedJob second = scenario.newJob("second").toBeRefused();

    JobHandle duplicate = scenario.seenByAJob(key, () -> scenario.push(second, key));

    assertTrue(duplicate.duplicate());
    scenario.awaitState(SUCCEEDED, duplicate);
    assertNotEquals(
        duplicate.id(), scenario.pushUntil(SUCCEEDED, scenario.newJob("third"), key).id());
    scenario.awaitOrder("looker", "third");
  }

  @Test
  default void aCoalescedJobPushedDuringARunIsNotLost(Scenario scenario) {
    JobOptions key = PLAIN.coalesce("product 7");

    assertFalse(scenario.seenByAJob(key, () -> scenario.push("again", key)).duplicate());

    scenario.awaitOrder("looker", "again");
  }

  @Test
  @Needs(DELAYS)
  default void ofPushesThatRaceForAKeyOneWins(Scenario scenario) {
    List<ScriptedJob> rivals = scenario.newJobs(6);
    List<CompletableFuture<JobHandle>> pushes =
        rivals.stream()
            .map(
                rival ->
                    CompletableFuture.supplyAsync(
                        () -> scenario.push(rival, LATER.unique("prize")), Scenario.NEW_THREAD))
            .toList();

    List<JobHandle> handles = pushes.stream().map(CompletableFuture::join).toList();

    assertEquals(1, handles.stream().filter(handle -> !handle.duplicate()).count());
    assertEquals(1, handles.stream().map(JobHandle::id).distinct().count());
    rivals.forEach(rival -> rival.absent = !rival.isShownBy(handles.get(0).info()));
  }

  @Test
  @Needs({ADMIN, DELAYS})
  default void retryingADeadJobWhoseKeyIsTakenAgainAffectsThatJobAlone(Scenario scenario) {
    JobHandle dead =
        scenario.pushUntil(DEAD, scenario.newJob("dead").givingUpOnce(), PLAIN.unique("key"));
    JobHandle other =
        scenario.pushUntil(DEAD, scenario.newJob("other").givingUpOnce(), PLAIN.unique("other"));
    JobHandle holder = scenario.push("holder", LATER.unique("key"));

    assertFalse(scenario.admin().retry(dead.id()));
    assertTrue(scenario.admin().retry(other.id()));

    scenario.awaitState(SUCCEEDED, other);
    assertEquals(List.of(DEAD, SCHEDULED), List.of(dead.state(), holder.state()));
    assertTrue(holder.cancel());
    assertTrue(scenario.admin().retry(dead.id()));
    scenario.awaitState(SUCCEEDED, dead);
  }
}
