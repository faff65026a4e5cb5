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
import static dev.siding.test.Trial.LATER;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.PLAIN;
import static dev.siding.test.Trial.SHORT;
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
  default void aJobOnANamedQueueRuns(Trial trial) {
    trial.push("mail", PLAIN.queue("mail"));

    trial.awaitOrder("mail");
  }

  @Test
  @Needs({NAMED_QUEUES, PRIORITIES})
  default void aFloodOnOneNamedQueueDoesNotStarveAnother(Trial trial) {
    List<Script> flood = trial.scripts(30);
    Script mail = trial.script("mail");
    Job pushes =
        () -> {
          flood.forEach(script -> trial.push(script, PLAIN.queue("flood").priority(-1)));
          trial.push(mail, PLAIN.queue("mail"));
        };

    trial.push(trial.script("pusher").doing(pushes), PLAIN);

    trial.awaitRuns(1, mail);
    flood.forEach(script -> trial.awaitRuns(1, script));
    assertTrue(trial.order.indexOf("mail") < flood.size(), trial.order::toString);
  }

  @Test
  @Needs({PRIORITIES, PAUSE})
  default void lowerPrioritiesRunFirstAndEqualOnesInPushOrder(Trial trial) {
    trial.admin().pause(JobOptions.DEFAULT_QUEUE);
    trial.push("last", PLAIN.priority(Integer.MAX_VALUE));
    trial.queue().push(trial.script("a").job);
    trial.push("b", PLAIN.priority(0));
    trial.queue().pushAll(List.of(trial.script("c").job, trial.script("d").job));
    trial.push("first", PLAIN.priority(Integer.MIN_VALUE));

    trial.admin().resume(JobOptions.DEFAULT_QUEUE);

    trial.awaitOrder("first", "a", "b", "c", "d", "last");
  }

  @Test
  @Needs(DELAYS)
  default void aDelayedJobRunsNoSooner(Trial trial) {
    Script script = trial.script("delayed");
    trial.push("much later", LATER);
    Instant due = trial.now().plus(SHORT);

    trial.push(script, PLAIN.delay(SHORT));

    trial.awaitRuns(1, script);
    trial.assertNotBefore(due, script.starts.get(0));
    trial.awaitOrder("delayed");
  }

  @Test
  @Needs(DELAYS)
  default void aJobRunsNoSoonerThanItsTime(Trial trial) {
    Script script = trial.script("timed");
    trial.runAnother();
    Instant due = trial.now().plus(SHORT);

    trial.push(script, PLAIN.at(due));

    trial.awaitRuns(1, script);
    trial.assertNotBefore(due, script.starts.get(0));
  }

  @Test
  @Needs(DELAYS)
  default void aTimeInThePastMeansNow(Trial trial) {
    trial.push("overdue", PLAIN.at(Instant.EPOCH));

    trial.awaitOrder("overdue");
  }

  @Test
  @Needs(DELAYS)
  default void aJobsOwnOptionsApplyHoweverItIsPushed(Trial trial) {
    trial.queue().push(trial.script("alone").withOwn(LATER).job);
    trial.push(trial.script("with a handle").withOwn(LATER), PLAIN);
    trial
        .queue()
        .pushAll(List.of(trial.script("listed").withOwn(LATER).job, trial.script("now").job));

    trial.awaitOrder("now");
  }

  @Test
  @Needs({NAMED_QUEUES, PRIORITIES, META, HANDLES})
  default void thePushsOptionsOverrideTheJobsOwn(Trial trial) {
    Script script =
        trial.script("job").withOwn(PLAIN.queue("mail").priority(1).meta("a", "1").meta("b", "1"));

    JobHandle handle = trial.pushUntil(SUCCEEDED, script, PLAIN.priority(2).meta("b", "2"));

    assertEquals(
        PLAIN.queue("mail").priority(2).meta("a", "1").meta("b", "2"), handle.info().options());
  }

  @Test
  @Needs({META, CONTEXT})
  default void metaReachesTheJobUnchanged(Trial trial) {
    String text = "it's \"żółć\" \\ <b>\n😀";
    trial.builder.aroundPush((job, options, next) -> next.accept(options.meta("trace", "7")));

    List<Optional<String>> seen =
        trial.seenByAJob(
            PLAIN.meta("note", text),
            () -> Stream.of("note", "trace", "other").map(JobContext.current()::meta).toList());

    assertEquals(List.of(Optional.of(text), Optional.of("7"), Optional.empty()), seen);
  }

  @Test
  @Needs(TIMEOUTS)
  default void aJobIsInterruptedAtItsTimeoutAndTheNextIsNot(Trial trial) {
    CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
    Script script = trial.script("hung");
    script.doing(
        () -> {
          if (script.runs() == 1) {
            interrupted.complete(Trial.waitForInterrupt());
            Thread.currentThread().interrupt();
          }
        });

    trial.push(script, PLAIN.timeout(SHORT));

    assertTrue(trial.await(interrupted));
    assertFalse(trial.<Boolean>seenByAJob(PLAIN, Thread::interrupted));
  }

  @Test
  @Needs({TIMEOUTS, RETRIES, HANDLES})
  default void aTimeoutIsAFailedAttemptEvenIfTheJobReturns(Trial trial) {
    Script script = trial.script("hung").doing(Trial::waitForInterrupt);

    JobHandle handle = trial.pushUntil(DEAD, script, PLAIN.timeout(SHORT).maxAttempts(2));

    assertEquals(
        Collections.nCopies(2, TimeoutException.class.getName()),
        Lists.transform(handle.info().errors(), JobInfo.FailedAttempt::type));
  }

  @Test
  @Needs({TIMEOUTS, HANDLES})
  default void aJobWithinItsTimeoutSucceeds(Trial trial) {
    JobHandle handle = trial.pushUntil(SUCCEEDED, trial.script("quick"), PLAIN.timeout(LONG));

    assertEquals(List.of(), handle.info().errors());
  }
}
