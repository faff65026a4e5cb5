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
import static dev.siding.test.Scenario.LONG;
import static dev.siding.test.Scenario.ONCE;
import static dev.siding.test.Scenario.PLAIN;
import static dev.siding.test.Scenario.SHORT;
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
  default void aJobThatFailsDoesNotStopTheNext(Scenario scenario) {
    ScriptedJob job = scenario.newJob("broken").givingUpOnce();

    try {
      scenario.queue().push(job.probe);
    } catch (ScriptedJob.Hopeless fromTheJob) {
      // A backend may run a job inside its push.
    }

    scenario.awaitRuns(1, job);
    scenario.runAnother();
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void aFailedJobIsTriedAgainUnderTheSameId(Scenario scenario) {
    List<String> seen = new CopyOnWriteArrayList<>();
    scenario.builder.aroundRun(
        (job, next) -> {
          seen.add(JobContext.current().id() + "/" + JobContext.current().attempt());
          next.run();
        });

    JobHandle handle = scenario.pushUntil(SUCCEEDED, scenario.newJob("flaky").failing(2), PLAIN);

    assertEquals(Stream.of(1, 2, 3).map(attempt -> handle.id() + "/" + attempt).toList(), seen);
    assertEquals(3, handle.info().attempts());
    assertEquals(2, handle.info().errors().size());
  }

  @Test
  @Needs(RETRIES)
  default void aJobPushedWithoutAHandleIsRetriedToo(Scenario scenario) {
    ScriptedJob alone = scenario.newJob("alone").failing(1);
    ScriptedJob listed = scenario.newJob("listed").failing(1);

    scenario.queue().push(alone.probe);
    scenario.queue().pushAll(List.of(listed.probe));

    scenario.awaitRuns(2, alone);
    scenario.awaitRuns(2, listed);
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobOutOfAttemptsIsDeadWithEachError(Scenario scenario) {
    ScriptedJob job = scenario.newJob("broken").failing(9);

    JobInfo info = scenario.pushUntil(DEAD, job, PLAIN.maxAttempts(3)).info();

    assertEquals(3, job.runs());
    assertEquals(
        List.of("1: failure 1", "2: failure 2", "3: failure 3"),
        Lists.transform(info.errors(), error -> error.attempt() + ": " + error.message()));
    for (JobInfo.FailedAttempt error : info.errors()) {
      assertEquals(IOException.class.getName(), error.type());
      assertTrue(error.stackTrace().contains(Probe.class.getName()), error::stackTrace);
      scenario.assertNotBefore(job.starts.get(error.attempt() - 1), error.at());
    }
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void theSettingLimitsAttemptsUnlessTheJobDoes(Scenario scenario) {
    scenario.settings.setProperty("siding.max-attempts", "2");

    JobHandle usual = scenario.pushUntil(DEAD, scenario.newJob("usual").failing(9), PLAIN);
    JobHandle own =
        scenario.pushUntil(DEAD, scenario.newJob("own").failing(9), PLAIN.maxAttempts(3));

    assertEquals(2, usual.info().attempts());
    assertEquals(3, own.info().attempts());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aRetryWaitsForTheJobsOwnBackoff(Scenario scenario) {
    ScriptedJob job =
        scenario.newJob("broken").failing(9).backingOff(attempt -> attempt == 1 ? SHORT : LONG);

    JobHandle handle = scenario.push(job, PLAIN);

    scenario.eventually(() -> assertEquals(2, handle.info().errors().size()));
    assertEquals(SCHEDULED, handle.state());
    scenario.assertNotBefore(job.starts.get(0).plus(SHORT), job.starts.get(1));
    scenario.assertAbout(handle.info().errors().get(1).at().plus(LONG), handle.info().dueAt());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void aJobCanGiveUpOnAnError(Scenario scenario) {
    JobHandle handle =
        scenario.pushUntil(DEAD, scenario.newJob("job").givingUpOnce(), PLAIN.maxAttempts(5));

    assertEquals(1, handle.info().attempts());
  }

  @Test
  @Needs({RETRIES, HANDLES})
  default void anErrorIsAFailureLikeAnyOther(Scenario scenario) {
    Job work =
        () -> {
          throw new StackOverflowError();
        };

    JobHandle handle = scenario.pushUntil(DEAD, scenario.newJob("deep").doing(work), ONCE);

    assertEquals(StackOverflowError.class.getName(), handle.info().errors().get(0).type());
    scenario.runAnother();
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void theErrorHandlerReceivesEachFailureAndWhatFollows(Scenario scenario) {
    ScriptedJob job =
        scenario.newJob("broken").failing(9).backingOff(attempt -> Duration.ofMillis(3));

    String id = scenario.pushUntil(DEAD, job, PLAIN.maxAttempts(2)).id();

    scenario.eventually(() -> assertEquals(2, scenario.failures.size()));
    Throwable first = scenario.failures.get(0).error();
    Throwable second = scenario.failures.get(1).error();
    JobOptions options = scenario.failures.get(0).options();
    Optional<Duration> wait = Optional.of(Duration.ofMillis(3));
    assertEquals(
        List.of(
            new JobFailure(id, job.probe, first, 1, JobFailure.Next.RETRY, wait, options),
            new JobFailure(
                id, job.probe, second, 2, JobFailure.Next.DEAD, Optional.empty(), options)),
        scenario.failures);
    assertEquals(2, options.maxAttempts().orElseThrow());
    assertEquals("failure 2", second.getMessage());
  }

  @Test
  @Needs({RETRIES, HANDLES, CONTEXT})
  default void anErrorHandlerThatThrowsCostsNoRetry(Scenario scenario) {
    scenario.builder.errorHandler(
        failure -> {
          throw new IllegalStateException("The handler is broken on purpose.");
        });

    JobHandle handle = scenario.pushUntil(SUCCEEDED, scenario.newJob("flaky").failing(1), PLAIN);

    assertEquals(2, handle.info().attempts());
  }

  @Test
  @Needs({DELAYS, RETRIES, HANDLES, CONTEXT})
  default void aSnoozeWaitsAndUsesNoAttempt(Scenario scenario) {
    ScriptedJob job = scenario.newJob("sleepy");
    job.doing(
        () -> {
          if (job.runs() == 1) {
            JobContext.current().snooze(SHORT);
          }
        });

    JobHandle handle = scenario.pushUntil(SUCCEEDED, job, ONCE);

    assertEquals(2, job.runs());
    scenario.assertNotBefore(job.starts.get(0).plus(SHORT), job.starts.get(1));
    assertEquals(1, handle.info().attempts());
    assertEquals(List.of(), scenario.failures);
  }

  @Test
  @Needs({DELAYS, RETRIES, HANDLES, CONTEXT})
  default void aJobThatSnoozesAndThenThrowsHasFailed(Scenario scenario) {
    Job work =
        () -> {
          JobContext.current().snooze(LONG);
          throw new IOException("after all");
        };

    JobHandle handle = scenario.pushUntil(DEAD, scenario.newJob("job").doing(work), ONCE);

    assertEquals("after all", handle.info().errors().get(0).message());
  }

  @Test
  @Needs({RETRIES, DELAYS, HANDLES, CONTEXT})
  default void aBackoffOrSnoozeTooLongToHoldWaitsAHundredYears(Scenario scenario) {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    for (ScriptedJob job :
        List.of(
            scenario.newJob("backs off").failing(1).backingOff(attempt -> forever),
            scenario.newJob("snoozes").doing(() -> JobContext.current().snooze(forever)))) {
      JobHandle handle = scenario.pushUntil(JobState.SCHEDULED, job, PLAIN.maxAttempts(2));
      scenario.assertNotBefore(scenario.now().plus(Duration.ofDays(36_000)), handle.info().dueAt());
      assertEquals(1, job.runs());
    }
  }

  @Test
  @Needs({NAMED_QUEUES, META, RETRIES, HANDLES, CONTEXT})
  default void aFailureHasItsJobsQueueAndMeta(Scenario scenario) {
    scenario.pushUntil(
        DEAD,
        scenario.newJob("broken").failing(1),
        PLAIN.maxAttempts(1).queue("mail").meta("tenant", "acme"));

    scenario.eventually(() -> assertEquals(1, scenario.failures.size()));
    assertEquals("mail", scenario.failures.get(0).queue());
    assertEquals(Map.of("tenant", "acme"), scenario.failures.get(0).meta());
  }
}
