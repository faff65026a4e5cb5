package dev.siding.test;

import static dev.siding.JobState.DEAD;
import static dev.siding.JobState.SCHEDULED;
import static dev.siding.JobState.SUCCEEDED;
import static dev.siding.test.QueueContract.Feature.CONTEXT;
import static dev.siding.test.QueueContract.Feature.DELAYS;
import static dev.siding.test.QueueContract.Feature.HANDLES;
import static dev.siding.test.QueueContract.Feature.META;
import static dev.siding.test.QueueContract.Feature.NAMED_QUEUES;
import static dev.siding.test.QueueContract.Feature.RETRIES;
import static dev.siding.test.Trial.LONG;
import static dev.siding.test.Trial.ONCE;
import static dev.siding.test.Trial.PLAIN;
import static dev.siding.test.Trial.SHORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobInfo;
import dev.siding.JobOptions;
import dev.siding.JobState;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Retries, giving up and snoozing. */
interface FailureCases {
  @Test
  default void aJobThatFailsDoesNotStopTheNext(Trial trial) {
    Script script = trial.script("broken").givingUpOnce();

    try {
      trial.queue().push(script.job);
    } catch (Script.Hopeless fromTheJob) {
      // A backend may run a job inside its push.
    }

    trial.awaitRuns(1, script);
    trial.runAnother();
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void aFailedJobIsTriedAgainUnderTheSameId(Trial trial) {
    List<String> seen = new CopyOnWriteArrayList<>();
    trial.builder.aroundRun(
        (job, next) -> {
          seen.add(JobContext.current().id() + "/" + JobContext.current().attempt());
          next.run();
        });

    JobHandle handle = trial.pushUntil(SUCCEEDED, trial.script("flaky").failing(2), PLAIN);

    assertEquals(Stream.of(1, 2, 3).map(attempt -> handle.id() + "/" + attempt).toList(), seen);
    assertEquals(3, handle.info().attempts());
    assertEquals(2, handle.info().errors().size());
  }

  @Test
  @Needs(RETRIES)
  default void aJobPushedWithoutAHandleIsRetriedToo(Trial trial) {
    Script alone = trial.script("alone").failing(1);
    Script listed = trial.script("listed").failing(1);

    trial.queue().push(alone.job);
    trial.queue().pushAll(List.of(listed.job));

    trial.awaitRuns(2, alone);
    trial.awaitRuns(2, listed);
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobOutOfAttemptsIsDeadWithEachError(Trial trial) {
    Script script = trial.script("broken").failing(9);

    JobInfo info = trial.pushUntil(DEAD, script, PLAIN.maxAttempts(3)).info();

    assertEquals(3, script.runs());
    assertEquals(
        List.of("1: failure 1", "2: failure 2", "3: failure 3"),
        Lists.transform(info.errors(), error -> error.attempt() + ": " + error.message()));
    for (JobInfo.FailedAttempt error : info.errors()) {
      assertEquals(IOException.class.getName(), error.type());
      assertTrue(error.stackTrace().contains(Probe.class.getName()), error::stackTrace);
      trial.assertNotBefore(script.starts.get(error.attempt() - 1), error.at());
    }
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void theSettingLimitsAttemptsUnlessTheJobDoes(Trial trial) {
    trial.settings.setProperty("siding.max-attempts", "2");

    JobHandle usual = trial.pushUntil(DEAD, trial.script("usual").failing(9), PLAIN);
    JobHandle own = trial.pushUntil(DEAD, trial.script("own").failing(9), PLAIN.maxAttempts(3));

    assertEquals(2, usual.info().attempts());
    assertEquals(3, own.info().attempts());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aRetryWaitsForTheJobsOwnBackoff(Trial trial) {
    Script script =
        trial.script("broken").failing(9).backingOff(attempt -> attempt == 1 ? SHORT : LONG);

    JobHandle handle = trial.push(script, PLAIN);

    trial.eventually(() -> assertEquals(2, handle.info().errors().size()));
    assertEquals(SCHEDULED, handle.state());
    trial.assertNotBefore(script.starts.get(0).plus(SHORT), script.starts.get(1));
    trial.assertAbout(handle.info().errors().get(1).at().plus(LONG), handle.info().dueAt());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobCanGiveUpOnAnError(Trial trial) {
    JobHandle handle =
        trial.pushUntil(DEAD, trial.script("job").givingUpOnce(), PLAIN.maxAttempts(5));

    assertEquals(1, handle.info().attempts());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void anErrorIsAFailureLikeAnyOther(Trial trial) {
    Job work =
        () -> {
          throw new StackOverflowError();
        };

    JobHandle handle = trial.pushUntil(DEAD, trial.script("deep").doing(work), ONCE);

    assertEquals(StackOverflowError.class.getName(), handle.info().errors().get(0).type());
    trial.runAnother();
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void theErrorHandlerHearsOfEachFailureAndWhatFollows(Trial trial) {
    Script script = trial.script("broken").failing(9).backingOff(attempt -> Duration.ofMillis(3));

    String id = trial.pushUntil(DEAD, script, PLAIN.maxAttempts(2)).id();

    trial.eventually(() -> assertEquals(2, trial.failures.size()));
    Throwable first = trial.failures.get(0).error();
    Throwable second = trial.failures.get(1).error();
    JobOptions options = trial.failures.get(0).options();
    Optional<Duration> wait = Optional.of(Duration.ofMillis(3));
    assertEquals(
        List.of(
            new JobFailure(id, script.job, first, 1, JobFailure.Next.RETRY, wait, options),
            new JobFailure(
                id, script.job, second, 2, JobFailure.Next.DEAD, Optional.empty(), options)),
        trial.failures);
    assertEquals(2, options.maxAttempts().orElseThrow());
    assertEquals("failure 2", second.getMessage());
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void anErrorHandlerThatThrowsCostsNoRetry(Trial trial) {
    trial.builder.errorHandler(
        failure -> {
          throw new IllegalStateException("The handler is broken on purpose.");
        });

    JobHandle handle = trial.pushUntil(SUCCEEDED, trial.script("flaky").failing(1), PLAIN);

    assertEquals(2, handle.info().attempts());
  }

  @Test
  @Needs({DELAYS, RETRIES, HANDLES, CONTEXT})
  default void aSnoozeWaitsAndUsesNoAttempt(Trial trial) {
    Script script = trial.script("sleepy");
    script.doing(
        () -> {
          if (script.runs() == 1) {
            JobContext.current().snooze(SHORT);
          }
        });

    JobHandle handle = trial.pushUntil(SUCCEEDED, script, ONCE);

    assertEquals(2, script.runs());
    trial.assertNotBefore(script.starts.get(0).plus(SHORT), script.starts.get(1));
    assertEquals(1, handle.info().attempts());
    assertEquals(List.of(), trial.failures);
  }

  @Test
  @Needs({DELAYS, RETRIES, HANDLES, CONTEXT})
  default void aJobThatSnoozesAndThenThrowsHasFailed(Trial trial) {
    Job work =
        () -> {
          JobContext.current().snooze(LONG);
          throw new IOException("after all");
        };

    JobHandle handle = trial.pushUntil(DEAD, trial.script("job").doing(work), ONCE);

    assertEquals("after all", handle.info().errors().get(0).message());
  }

  @Test
  @Needs({RETRIES, DELAYS, HANDLES, CONTEXT})
  default void aBackoffOrSnoozeTooLongToHoldWaitsAHundredYears(Trial trial) {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    for (Script script :
        List.of(
            trial.script("backs off").failing(1).backingOff(attempt -> forever),
            trial.script("snoozes").doing(() -> JobContext.current().snooze(forever)))) {
      JobHandle handle = trial.pushUntil(JobState.SCHEDULED, script, PLAIN.maxAttempts(2));
      trial.assertNotBefore(trial.now().plus(Duration.ofDays(36_000)), handle.info().dueAt());
      assertEquals(1, script.runs());
    }
  }

  @Test
  @Needs({NAMED_QUEUES, META, RETRIES, HANDLES, CONTEXT})
  default void aFailureHasItsJobsQueueAndMeta(Trial trial) {
    trial.pushUntil(
        DEAD,
        trial.script("broken").failing(1),
        PLAIN.maxAttempts(1).queue("mail").meta("tenant", "acme"));

    trial.eventually(() -> assertEquals(1, trial.failures.size()));
    assertEquals("mail", trial.failures.get(0).queue());
    assertEquals(Map.of("tenant", "acme"), trial.failures.get(0).meta());
  }
}
