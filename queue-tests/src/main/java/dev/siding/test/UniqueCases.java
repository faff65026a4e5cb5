package dev.siding.test;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.UNIQUE;
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.PLAIN;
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
  default void whileAJobWaitsAnotherWithItsKeyAddsNothing(Trial trial) {
    trial.inEachWay(
        way -> {
          for (JobOptions key : List.of(LATER.unique(way.name()), LATER.coalesce(way.name()))) {
            Script first = trial.script("first").withOwn(key);
            way.push(trial, first, trial.script("beside it").withOwn(key).toBeRefused());
            way.push(trial, trial.script("after it").withOwn(key).toBeRefused());

            JobHandle duplicate = trial.push(trial.script("duplicate").toBeRefused(), key);

            assertTrue(duplicate.duplicate());
            assertTrue(first.isShownBy(duplicate.info()));
            assertTrue(duplicate.cancel());
            assertFalse(trial.push("successor", key).duplicate());
          }
        });
  }

  @Test
  default void aUniqueKeyIsHeldThroughTheRunAndFreeAfterIt(Trial trial) {
    JobOptions key = PLAIN.unique("report");
    Script second = trial.script("second").toBeRefused();

    JobHandle duplicate = trial.seenByAJob(key, () -> trial.push(second, key));

    assertTrue(duplicate.duplicate());
    trial.awaitState(SUCCEEDED, duplicate);
    assertNotEquals(duplicate.id(), trial.pushUntil(SUCCEEDED, trial.script("third"), key).id());
    trial.awaitOrder("looker", "third");
  }

  @Test
  default void aCoalescedJobPushedDuringARunIsNotLost(Trial trial) {
    JobOptions key = PLAIN.coalesce("product 7");

    assertFalse(trial.seenByAJob(key, () -> trial.push("again", key)).duplicate());

    trial.awaitOrder("looker", "again");
  }

  @Test
  @Needs(DELAYS)
  default void ofPushesThatRaceForAKeyOneWins(Trial trial) {
    List<Script> rivals = trial.scripts(6);
    List<CompletableFuture<JobHandle>> pushes =
        rivals.stream()
            .map(
                rival ->
                    CompletableFuture.supplyAsync(
                        () -> trial.push(rival, LATER.unique("prize")), Trial.NEW_THREAD))
            .toList();

    List<JobHandle> handles = pushes.stream().map(CompletableFuture::join).toList();

    assertEquals(1, handles.stream().filter(handle -> !handle.duplicate()).count());
    assertEquals(1, handles.stream().map(JobHandle::id).distinct().count());
    rivals.forEach(rival -> rival.absent = !rival.isShownBy(handles.get(0).info()));
  }

  @Test
  @Needs({ADMIN, DELAYS})
  default void retryingADeadJobWhoseKeyIsTakenAgainAffectsThatJobAlone(Trial trial) {
    JobHandle dead =
        trial.pushUntil(DEAD, trial.script("dead").givingUpOnce(), PLAIN.unique("key"));
    JobHandle other =
        trial.pushUntil(DEAD, trial.script("other").givingUpOnce(), PLAIN.unique("other"));
    JobHandle holder = trial.push("holder", LATER.unique("key"));

    assertFalse(trial.admin().retry(dead.id()));
    assertTrue(trial.admin().retry(other.id()));

    trial.awaitState(SUCCEEDED, other);
    assertEquals(List.of(DEAD, SCHEDULED), List.of(dead.state(), holder.state()));
    assertTrue(holder.cancel());
    assertTrue(trial.admin().retry(dead.id()));
    trial.awaitState(SUCCEEDED, dead);
  }
}
