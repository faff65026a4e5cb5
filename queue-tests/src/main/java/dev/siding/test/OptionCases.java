package dev.siding.test;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.META;
import static dev.siding.test.QueueContract.Feature.NAMED_QUEUES;
import static dev.siding.test.QueueContract.Feature.PAUSE;
import static dev.siding.test.QueueContract.Feature.PRIORITIES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.QueueContract.Feature.TIMEOUTS;
import static dev.siding.test.Scenario.LATER;
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.PLAIN;
import static dev.siding.test.Scenario.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each of a job's options. */
interface OptionCases {
  @Test
  @Needs(NAMED_QUEUES)
  default void aJobOnANamedQueueRuns(Scenario scenario) {
    scenario.push("mail", PLAIN.queue("mail"));

    scenario.awaitOrder("mail");
  }

  @Test
  @Needs({NAMED_QUEUES, PRIORITIES})
  default void aFloodOnOneNamedQueueDoesNotStarveAnother(Scenario scenario) {
    List<ScriptedJob> flood = scenario.newJobs(30);
    ScriptedJob mail = scenario.newJob("mail");
    Job pushes =
        () -> {
          flood.forEach(job -> scenario.push(job, PLAIN.queue("flood").priority(-1)));
          scenario.push(mail, PLAIN.queue("mail"));
        };

    scenario.push(scenario.newJob("pusher").doing(pushes), PLAIN);

    scenario.awaitRuns(1, mail);
    flood.forEach(job -> scenario.awaitRuns(1, job));
    assertTrue(scenario.order.indexOf("mail") < flood.size(), scenario.order::toString);
  }

  @Test
  @Needs({PRIORITIES, PAUSE})
  default void lowerPrioritiesRunFirstAndEqualOnesInPushOrder(Scenario scenario) {
    scenario.admin().pause(JobOptions.DEFAULT_QUEUE);
    scenario.push("last", PLAIN.priority(Integer.MAX_VALUE));
    scenario.queue().push(scenario.newJob("a").probe);
    scenario.push("b", PLAIN.priority(0));
    scenario.queue().pushAll(List.of(scenario.newJob("c").probe, scenario.newJob("d").probe));
    scenario.push("first", PLAIN.priority(Integer.MIN_VALUE));

    scenario.admin().resume(JobOptions.DEFAULT_QUEUE);

    scenario.awaitOrder("first", "a", "b", "c", "d", "last");
  }

  @Test
  @Needs(DELAYS)
  default void aDelayedJobRunsNoSooner(Scenario scenario) {
    ScriptedJob job = scenario.newJob("delayed");
    scenario.push("much later", LATER);
    Instant due = scenario.now().plus(SHORT);

    scenario.push(job, PLAIN.delay(SHORT));

    scenario.awaitRuns(1, job);
    scenario.assertNotBefore(due, job.starts.get(0));
    scenario.awaitOrder("delayed");
  }

  @Test
  @Needs(DELAYS)
  default void aJobRunsNoSoonerThanItsTime(Scenario scenario) {
    ScriptedJob job = scenario.newJob("timed");
    scenario.runAnother();
    Instant due = scenario.now().plus(SHORT);

    scenario.push(job, PLAIN.at(due));

    scenario.awaitRuns(1, job);
    scenario.assertNotBefore(due, job.starts.get(0));
  }

  @Test
  @Needs(DELAYS)
  default void aTimeInThePastMeansNow(Scenario scenario) {
    scenario.push("overdue", PLAIN.at(Instant.EPOCH));

    scenario.awaitOrder("overdue");
  }

  @Test
  @Needs(DELAYS)
  default void aJobsOwnOptionsApplyHoweverItIsPushed(Scenario scenario) {
    scenario.queue().push(scenario.newJob("alone").withOwn(LATER).probe);
    scenario.push(scenario.newJob("with a handle").withOwn(LATER), PLAIN);
    scenario
        .queue()
        .pushAll(
            List.of(scenario.newJob("listed").withOwn(LATER).probe, scenario.newJob("now").probe));

    scenario.awaitOrder("now");
  }

  @Test
  @Needs({NAMED_QUEUES, PRIORITIES, META, HANDLES})
  default void thePushsOptionsOverrideTheJobsOwn(Scenario scenario) {
    ScriptedJob job =
        scenario
            .newJob("job")
            .withOwn(PLAIN.queue("mail").priority(1).meta("a", "1").meta("b", "1"));

    JobHandle handle = scenario.pushUntil(SUCCEEDED, job, PLAIN.priority(2).meta("b", "2"));

    assertEquals(
        PLAIN.queue("mail").priority(2).meta("a", "1").meta("b", "2"), handle.info().options());
  }

  @Test
  @Needs({META, CONTEXT})
  default void metaReachesTheJobUnchanged(Scenario scenario) {
    String text = "it's \"żółć\" \\ <b>\n😀";
    scenario.builder.aroundPush((job, options, next) -> next.accept(options.meta("trace", "7")));

    List<Optional<String>> seen =
        scenario.seenByAJob(
            PLAIN.meta("note", text),
            () -> Stream.of("note", "trace", "other").map(JobContext.current()::meta).toList());

    assertEquals(List.of(Optional.of(text), Optional.of("7"), Optional.empty()), seen);
  }

  @Test
  @Needs(TIMEOUTS)
  default void aJobIsInterruptedAtItsTimeoutAndTheNextIsNot(Scenario scenario) {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    ScriptedJob job = scenario.newJob("hung");
    job.doing(
        () -> {
          if (job.runs() == 1) {
            interrupted.complete(Scenario.waitForInterrupt());
            Thread.currentThread().interrupt();
          }
        });

    scenario.push(job, PLAIN.timeout(SHORT));

    assertTrue(scenario.await(interrupted));
    assertFalse(scenario.<Boolean>seenByAJob(PLAIN, Thread::interrupted));
  }

  @Test
  @Needs({TIMEOUTS, RETRIES, HANDLES})
  default void aTimeoutIsAFailedAttemptEvenIfTheJobReturns(Scenario scenario) {
    ScriptedJob job = scenario.newJob("hung").doing(Scenario::waitForInterrupt);

    JobHandle handle = scenario.pushUntil(DEAD, job, PLAIN.timeout(SHORT).maxAttempts(2));

    assertEquals(
        Collections.nCopies(2, TimeoutException.class.getName()),
        Lists.transform(handle.info().errors(), JobInfo.FailedAttempt::type));
  }

  @Test
  @Needs({TIMEOUTS, HANDLES})
  default void aJobWithinItsTimeoutSucceeds(Scenario scenario) {
    JobHandle handle = scenario.pushUntil(SUCCEEDED, scenario.newJob("quick"), PLAIN.timeout(LONG));

    assertEquals(List.of(), handle.info().errors());
  }
}
