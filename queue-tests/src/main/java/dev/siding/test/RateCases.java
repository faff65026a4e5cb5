package dev.siding.test;

import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.LIMITS;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.ONCE;
import static dev.siding.test.Scenario.PLAIN;
import static dev.siding.test.Scenario.SHORT;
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
  default void aPauseEndsInNoBurst(Scenario scenario) {
    List<ScriptedJob> jobs = scenario.newJobs(5);
    scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
    List<JobHandle> handles =
        jobs.stream().map(job -> scenario.push(job, PLAIN.rate("api", 2, SHORT))).toList();
    scenario.pushUntil(
        SUCCEEDED, scenario.newJob("timer"), PLAIN.queue("other").delay(SHORT.multipliedBy(2)));
    Instant resumed = scenario.now();

    scenario.admin().resume(JobOptions.DEFAULT_QUEUE);

    for (int i = 0; i < jobs.size(); i++) {
      scenario.awaitState(SUCCEEDED, handles.get(i));
      scenario.assertNotBefore(resumed.plus(SHORT.multipliedBy(i / 2)), jobs.get(i).starts.get(0));
    }
  }

  @Test
  default void throttledJobsUseNoAttemptsAndDelayNoOtherKey(Scenario scenario) {
    scenario.inEachPushStyle(
        style -> {
          JobOptions rate = ONCE.rate(style.name(), 2, LONG);
          style.push(
              scenario, scenario.newJobs(12).stream().map(job -> job.withOwn(rate)).toList());
          scenario.awaitOrder("job 0", "job 1");
          JobHandle last = scenario.push("last", rate);

          style.push(
              scenario, scenario.newJob("other").withOwn(PLAIN.rate("other " + style, 1, LONG)));

          scenario.awaitOrder("job 0", "job 1", "other");
          scenario.awaitWhy(last, "rate key \"" + style + "\"", "next permit");
          assertEquals(0, last.info().attempts());
        });
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  default void theFirstWaiterForAPermitSaysSoAndCanBeCancelled(Scenario scenario) {
    JobOptions hourly = PLAIN.rate("api", 1, LONG);
    scenario.pushUntil(SUCCEEDED, scenario.newJob("first"), hourly);
    JobHandle second = scenario.push("second", hourly);
    scenario.push("third", hourly);
    scenario.awaitWhy(second, "rate key \"api\"", "next permit");

    assertTrue(second.cancel());
    scenario.push("faster", PLAIN.rate("api", 1, SHORT));

    scenario.awaitOrder("first", "third", "faster");
  }

  @Test
  default void aNewerRateHurriesTheFirstWaiter(Scenario scenario) {
    scenario.pushUntil(SUCCEEDED, scenario.newJob("first"), PLAIN.rate("api", 1, LONG));
    scenario.push("second", PLAIN.rate("api", 1, LONG));

    scenario.push("wider", PLAIN.rate("api", 3, LONG));

    scenario.awaitOrder("first", "second", "wider");
  }
}
