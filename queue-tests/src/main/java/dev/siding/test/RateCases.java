package dev.siding.test;

import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.ONCE;
import static dev.siding.test.Trial.PLAIN;
import static dev.siding.test.Trial.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.siding.JobHandle;
import dev.siding.JobOptions;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rate keys. */
@Needs({LIMITS, HANDLES, ADMIN})
interface RateCases {
  @Test
  @Needs(PAUSE)
  default void aPauseEndsInNoBurst(Trial trial) {
    List<Script> scripts = trial.scripts(5);
    trial.admin().pause(JobOptions.DEFAULT_QUEUE);
    List<JobHandle> handles =
        scripts.stream().map(script -> trial.push(script, PLAIN.rate("api", 2, SHORT))).toList();
    trial.pushUntil(
        SUCCEEDED, trial.script("timer"), PLAIN.queue("other").delay(SHORT.multipliedBy(2)));
    Instant resumed = trial.now();

    trial.admin().resume(JobOptions.DEFAULT_QUEUE);

    for (int i = 0; i < scripts.size(); i++) {
      trial.awaitState(SUCCEEDED, handles.get(i));
      trial.assertNotBefore(resumed.plus(SHORT.multipliedBy(i / 2)), scripts.get(i).starts.get(0));
    }
  }

  @Test
  default void throttledJobsUseNoAttemptsAndDelayNoOtherKey(Trial trial) {
    trial.inEachWay(
        way -> {
          JobOptions rate = ONCE.rate(way.name(), 2, LONG);
          way.push(trial, trial.scripts(12).stream().map(script -> script.withOwn(rate)).toList());
          trial.awaitOrder("job 0", "job 1");
          JobHandle last = trial.push("last", rate);

          way.push(trial, trial.script("other").withOwn(PLAIN.rate("other " + way, 1, LONG)));

          trial.awaitOrder("job 0", "job 1", "other");
          trial.awaitWhy(last, "rate key \"" + way + "\"", "next permit");
          assertEquals(0, last.info().attempts());
        });
    assertEquals(List.of(), trial.failures);
  }

  @Test
  default void theFirstInLineForAPermitSaysSoAndCanBeCancelled(Trial trial) {
    JobOptions hourly = PLAIN.rate("api", 1, LONG);
    trial.pushUntil(SUCCEEDED, trial.script("first"), hourly);
    JobHandle second = trial.push("second", hourly);
    trial.push("third", hourly);
    trial.awaitWhy(second, "rate key \"api\"", "next permit");

    assertTrue(second.cancel());
    trial.push("faster", PLAIN.rate("api", 1, SHORT));

    trial.awaitOrder("first", "third", "faster");
  }

  @Test
  default void aNewerRateHurriesTheFirstInLine(Trial trial) {
    trial.pushUntil(SUCCEEDED, trial.script("first"), PLAIN.rate("api", 1, LONG));
    trial.push("second", PLAIN.rate("api", 1, LONG));

    trial.push("wider", PLAIN.rate("api", 3, LONG));

    trial.awaitOrder("first", "second", "wider");
  }
}
