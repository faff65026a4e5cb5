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
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.PLAIN;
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
  default void aNewQueueIsEmpty(Trial trial) {
    assertEquals(List.of(), trial.admin().queues());
    for (JobState state : JobState.values()) {
      assertEquals(0, trial.admin().count(state));
      assertEquals(
          new JobPage(List.of(), Optional.empty()), trial.admin().list(JobFilter.in(state)));
    }
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS, PAUSE})
  default void namedQueuesAreListedByNameWithTheirCounts(Trial trial) {
    trial.admin().pause("mail");
    trial.admin().pause("idle");
    trial.push("ready", PLAIN.queue("mail"));
    trial.push("later", LATER.queue("mail"));
    trial.push("later", LATER.queue("audit"));

    assertEquals(
        List.of("audit false 0 1", "idle true 0 0", "mail true 1 1"),
        Lists.transform(
            trial.admin().queues(),
            queue ->
                "%s %s %s %s"
                    .formatted(
                        queue.name(), queue.paused(), queue.count(READY), queue.count(SCHEDULED))));
    assertEquals(Duration.ZERO, trial.admin().queues().get(0).longestWait());
    trial.eventually(
        () -> assertNotEquals(Duration.ZERO, trial.admin().queues().get(2).longestWait()));
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS})
  default void pagesOfAnySizeHoldEachJobOnceSoonestFirst(Trial trial) {
    List<String> soonestFirst = new ArrayList<>();
    for (int hours = 6; hours > 0; hours--) {
      JobOptions options = PLAIN.queue("queue" + hours % 2).delay(LONG.multipliedBy(hours));
      soonestFirst.add(0, trial.push("job", options).id());
    }

    for (int limit = 1; limit <= 7; limit++) {
      JobFilter filter = JobFilter.in(SCHEDULED).limit(limit);
      assertEquals(soonestFirst, ids(trial, filter));
      assertEquals(limit < 6, trial.admin().list(filter).next().isPresent());
    }
  }

  @Test
  @Needs(DELAYS)
  default void aChangeBetweenPagesSkipsNoOtherJob(Trial trial) {
    List<String> pushed =
        trial.scripts(4).stream().map(script -> trial.push(script, LATER).id()).toList();
    JobFilter filter = JobFilter.in(SCHEDULED).limit(2);
    String next = trial.admin().list(filter).next().orElseThrow();

    pushed.subList(0, 2).forEach(trial.admin()::cancel);

    assertEquals(pushed.subList(2, 4), ids(trial, filter.after(next)));
  }

  @Test
  @Needs({PRIORITIES, PAUSE})
  default void readyJobsAreListedInTheOrderTheyWillRun(Trial trial) {
    trial.admin().pause(JobOptions.DEFAULT_QUEUE);
    String second = trial.push("second", PLAIN).id();
    String third = trial.push("third", PLAIN).id();
    String first = trial.push("first", PLAIN.priority(-1)).id();

    assertEquals(List.of(first, second, third), ids(trial, JobFilter.in(READY).limit(2)));
  }

  @Test
  default void endedJobsAreListedNewestFirst(Trial trial) {
    List<String> newestFirst = new ArrayList<>();
    for (Script script : trial.scripts(3)) {
      newestFirst.add(0, trial.pushUntil(SUCCEEDED, script, PLAIN).id());
    }

    assertEquals(newestFirst, ids(trial, JobFilter.in(SUCCEEDED).limit(2)));
  }

  @Test
  @Needs({NAMED_QUEUES, META})
  default void filtersNarrowAListByQueueTypeAndMeta(Trial trial) {
    List<String> ids =
        Stream.of(
                PLAIN.queue("mail").meta("tenant", "acme").meta("plan", "free"),
                PLAIN.queue("mail").meta("tenant", "other"),
                PLAIN.meta("tenant", "acme"))
            .map(options -> trial.pushUntil(SUCCEEDED, trial.script("job"), options).id())
            .toList();
    JobFilter all = JobFilter.in(SUCCEEDED).limit(1);
    JobFilter acme = all.meta("tenant", "acme");

    assertEquals(List.of(ids.get(1), ids.get(0)), ids(trial, all.queue("mail")));
    assertEquals(List.of(ids.get(2), ids.get(0)), ids(trial, acme));
    assertEquals(List.of(ids.get(0)), ids(trial, acme.meta("plan", "free")));
    assertEquals(List.of(ids.get(0)), ids(trial, acme.queue("mail")));
    assertEquals(Lists.reverse(ids), ids(trial, all.type(Probe.class.getName())));
    assertEquals(Lists.reverse(ids), ids(trial, all.type("Probe")));
    assertEquals(List.of(), ids(trial, all.type("robe")));
    assertEquals(List.of(), ids(trial, all.queue("other")));
  }

  @Test
  default void aMadeUpPageIsRefused(Trial trial) {
    JobFilter filter = JobFilter.in(READY).after("not a page");

    assertThrows(IllegalArgumentException.class, () -> trial.admin().list(filter));
  }

  @Test
  @Needs({NAMED_QUEUES, DELAYS, PAUSE})
  default void whyNamesWhatAJobWaitsFor(Trial trial) {
    trial.admin().pause("mail");

    assertWhy(trial, trial.push("held", PLAIN.queue("mail")).id(), "paused", "mail");
    assertWhy(trial, trial.push("later", LATER).id(), "scheduled");
  }

  @Test
  @Needs(RETRIES)
  default void whyNamesTheLastFailure(Trial trial) {
    JobHandle dead = trial.pushUntil(DEAD, trial.script("dead").failing(9), PLAIN.maxAttempts(2));
    JobHandle waiting = trial.push(trial.script("flaky").failing(9).backingOff(any -> LONG), PLAIN);
    trial.eventually(() -> assertEquals(1, waiting.info().errors().size()));

    assertWhy(trial, dead.id(), "dead", "failure 2");
    assertWhy(trial, waiting.id(), "retry", "failure 1");
  }

  @Test
  default void whyKnowsOfJobsThatAreOverOrUnknown(Trial trial) {
    assertWhy(trial, trial.pushUntil(SUCCEEDED, trial.script("job"), PLAIN).id(), "succeeded");
    assertWhy(trial, "987654321", "no job");
  }

  private static void assertWhy(Trial trial, String id, String... words) {
    String why = trial.admin().why(id);
    for (String word : words) {
      assertTrue(why.contains(word), () -> "\"" + word + "\" is missing from: " + why);
    }
  }

  private static List<String> ids(Trial trial, JobFilter filter) {
    return Lists.transform(Pages.all(trial.admin(), filter), JobInfo::id);
  }
}
