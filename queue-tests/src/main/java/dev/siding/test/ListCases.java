package dev.siding.test;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.READY;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.ADMIN;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.META;
import static dev.siding.test.QueueContract.Feature.NAMED_QUEUES;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.PRIORITIES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What {@link QueueAdmin} shows. */
@Needs({ADMIN, HANDLES})
interface ListCases {
  @Test
  default void aNewQueueIsEmpty(Scenario scenario) {
    assertEquals(List.of(), scenario.admin().queues());
    for (JobState state : JobState.values()) {
      assertEquals(0, scenario.admin().count(state));
      assertEquals(
          new JobPage(List.of(), Optional.empty()), scenario.admin().list(JobFilter.in(state)));
    }
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS, PAUSE})
  default void namedQueuesAreListedByNameWithTheirCounts(Scenario scenario) {
    scenario.admin().pause("mail");
    scenario.admin().pause("idle");
    scenario.push("ready", PLAIN.queue("mail"));
    scenario.push("later", LATER.queue("mail"));
    scenario.push("later", LATER.queue("audit"));

    assertEquals(
        List.of("audit false 0 1", "idle true 0 0", "mail true 1 1"),
        Lists.transform(
            scenario.admin().queues(),
            queue ->
                "%s %s %s %s"
                    .formatted(
                        queue.name(), queue.paused(), queue.count(READY), queue.count(SCHEDULED))));
    assertEquals(Duration.ZERO, scenario.admin().queues().get(0).longestWait());
    scenario.eventually(
        () -> assertNotEquals(Duration.ZERO, scenario.admin().queues().get(2).longestWait()));
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS})
  default void pagesOfAnySizeHoldEachJobOnceSoonestFirst(Scenario scenario) {
    List<String> soonestFirst = new ArrayList<>();
    for (int hours = 6; hours > 0; hours--) {
      JobOptions options = PLAIN.queue("queue" + hours % 2).delay(LONG.multipliedBy(hours));
      soonestFirst.add(0, scenario.push("job", options).id());
    }

    for (int limit = 1; limit <= 7; limit++) {
      JobFilter filter = JobFilter.in(SCHEDULED).limit(limit);
      assertEquals(soonestFirst, ids(scenario, filter));
      assertEquals(limit < 6, scenario.admin().list(filter).next().isPresent());
    }
  }

  @Test
  @Needs(DELAYS)
  default void aChangeBetweenPagesSkipsNoOtherJob(Scenario scenario) {
    List<String> pushed =
        scenario.newJobs(4).stream().map(job -> scenario.push(job, LATER).id()).toList();
    JobFilter filter = JobFilter.in(SCHEDULED).limit(2);
    String next = scenario.admin().list(filter).next().orElseThrow();

    pushed.subList(0, 2).forEach(scenario.admin()::cancel);

    assertEquals(pushed.subList(2, 4), ids(scenario, filter.after(next)));
  }

  @Test
  @Needs({PRIORITIES, PAUSE})
  default void readyJobsAreListedInTheOrderTheyWillRun(Scenario scenario) {
    scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
    String second = scenario.push("second", PLAIN).id();
    String third = scenario.push("third", PLAIN).id();
    String first = scenario.push("first", PLAIN.priority(-1)).id();

    assertEquals(List.of(first, second, third), ids(scenario, JobFilter.in(READY).limit(2)));
  }

  @Test
  default void endedJobsAreListedNewestFirst(Scenario scenario) {
    List<String> newestFirst = new ArrayList<>();
    for (ScriptedJob job : scenario.newJobs(3)) {
      newestFirst.add(0, scenario.pushUntil(SUCCEEDED, job, PLAIN).id());
    }

    assertEquals(newestFirst, ids(scenario, JobFilter.in(SUCCEEDED).limit(2)));
  }

  @Test
  @Needs({NAMED_QUEUES, META})
  default void filtersNarrowAListByQueueTypeAndMeta(Scenario scenario) {
    List<String> ids =
        Stream.of(
                PLAIN.queue("mail").meta("tenant", "acme").meta("plan", "free"),
                PLAIN.queue("mail").meta("tenant", "other"),
                PLAIN.meta("tenant", "acme"))
            .map(options -> scenario.pushUntil(SUCCEEDED, scenario.newJob("job"), options).id())
            .toList();
    JobFilter all = JobFilter.in(SUCCEEDED).limit(1);
    JobFilter acme = all.meta("tenant", "acme");

    assertEquals(List.of(ids.get(1), ids.get(0)), ids(scenario, all.queue("mail")));
    assertEquals(List.of(ids.get(2), ids.get(0)), ids(scenario, acme));
    assertEquals(List.of(ids.get(0)), ids(scenario, acme.meta("plan", "free")));
    assertEquals(List.of(ids.get(0)), ids(scenario, acme.queue("mail")));
    assertEquals(Lists.reverse(ids), ids(scenario, all.type(Probe.class.getName())));
    assertEquals(Lists.reverse(ids), ids(scenario, all.type("Probe")));
    assertEquals(List.of(), ids(scenario, all.type("robe")));
    assertEquals(List.of(), ids(scenario, all.queue("other")));
  }

  @Test
  default void aMadeUpPageIsRefused(Scenario scenario) {
    JobFilter filter = JobFilter.in(READY).after("not a page");

    assertThrows(IllegalArgumentException.class, () -> scenario.admin().list(filter));
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS, PAUSE})
  default void whyNamesWhatAJobWaitsFor(Scenario scenario) {
    scenario.admin().pause("mail");

    assertWhy(scenario, scenario.push("held", PLAIN.queue("mail")).id(), "paused", "mail");
    assertWhy(scenario, scenario.push("later", LATER).id(), "scheduled");
  }

  @Test
  @Needs(RETRIES)
  default void whyNamesTheLastFailure(Scenario scenario) {
    JobHandle dead =
        scenario.pushUntil(DEAD, scenario.newJob("dead").failing(9), PLAIN.maxAttempts(2));
    JobHandle waiting =
        scenario.push(scenario.newJob("flaky").failing(9).backingOff(any -> LONG), PLAIN);
    scenario.eventually(() -> assertEquals(1, waiting.info().errors().size()));

    assertWhy(scenario, dead.id(), "dead", "failure 2");
    assertWhy(scenario, waiting.id(), "retry", "failure 1");
  }

  @Test
  default void whyKnowsOfJobsThatAreOverOrUnknown(Scenario scenario) {
    assertWhy(
        scenario, scenario.pushUntil(SUCCEEDED, scenario.newJob("job"), PLAIN).id(), "succeeded");
    assertWhy(scenario, "987654321", "no job");
  }

  private static void assertWhy(Scenario scenario, String id, String... words) {
    String why = scenario.admin().why(id);
    for (String word : words) {
      assertTrue(why.contains(word), () -> "\"" + word + "\" is missing from: " + why);
    }
  }

  private static List<String> ids(Scenario scenario, JobFilter filter) {
    return Lists.transform(Pages.all(scenario.admin(), filter), JobInfo::id);
  }
}
