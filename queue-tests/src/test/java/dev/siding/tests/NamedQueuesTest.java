package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static dev.siding.tests.Waiting.awaitState;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedQueuesTest {
  private static final JobOptions MAIL = defaults().queue("mail");
  private static final JobOptions REPORTS = defaults().queue("reports");

  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFloodOfSlowJobsOnOneQueueDoesNotStarveAnother(boolean floodIsPlain) {
    Queue queue = fixture.queue("workers=3");
    BlockingJob first = fixture.occupy(queue);
    BlockingJob slow = fixture.blockingJob();
    for (int i = 0; i < 500; i++) {
      if (floodIsPlain) {
        queue.push(slow);
      } else {
        queue.push(slow, REPORTS);
      }
    }
    slow.awaitStarts(2);
    recorder.jobs(50).forEach(job -> queue.push(job, MAIL));

    // Were this worker to take one slow job, no more mail would go.
    first.release();

    recorder.awaitRuns(50);
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(50));
  }

  @Test
  void aQueueWithItsOwnWorkersRunsWhileTheSharedOnesAreBusy() {
    Queue queue = fixture.queue("workers=1", "queue.mail.workers=1");
    fixture.occupy(queue);

    awaitState(queue.push(recorder.job(0), MAIL), JobState.SUCCEEDED);
  }

  @Test
  void aQueueWithItsOwnWorkersUsesNoOthers() {
    Queue queue = fixture.queue("workers=3", "queue.mail.workers=2");
    BlockingJob blocker = fixture.blockingJob();
    for (int i = 0; i < 5; i++) {
      queue.push(blocker, MAIL);
    }
    blocker.awaitStarts(2);

    awaitState(queue.push(recorder.job(0), REPORTS), JobState.SUCCEEDED);

    assertThat(queue.admin().count(JobState.RUNNING)).isEqualTo(2);
    assertThat(queue.admin().count(JobState.READY)).isEqualTo(3);
  }

  @Test
  void theDefaultQueueCanHaveItsOwnWorkersToo() {
    Queue queue = fixture.queue("workers=1", "queue.default.workers=1");
    fixture.occupy(queue);
    queue.push(recorder.job(1));

    awaitState(queue.push(recorder.job(0), MAIL), JobState.SUCCEEDED);

    assertThat(recorder.ran()).containsExactly(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "queues=mail",
        "queues= Mail , other",
        "queues=!reports, !default",
        "workers=0;queue.mail.workers=1",
        "queues=other;queue.mail.workers=1"
      })
  void aPushToAQueueThatNoWorkerServesIsRefused(String settings) {
    Queue queue = fixture.queue(settings.split(";", -1));

    awaitState(queue.push(recorder.job(0), MAIL), JobState.SUCCEEDED);
    assertThatThrownBy(() -> queue.push(recorder.job(1), REPORTS))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("\"reports\"", "siding.queues");
    assertThatThrownBy(() -> queue.push(recorder.job(2))).hasMessageContaining("\"default\"");
    assertThatThrownBy(() -> queue.pushAll(recorder.jobs(3))).hasMessageContaining("\"default\"");
    queue.close();
    assertThat(recorder.ran()).containsExactly(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"all", "ALL", "*"})
  void allQueuesCanBeAskedForByName(String all) {
    awaitState(fixture.queue("queues=" + all).push(recorder.job(0), REPORTS), JobState.SUCCEEDED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "queues=",
        "queues=,",
        "queues=!",
        "queues=mail reports",
        "queues=mail;reports",
        "queues=mail,!reports",
        "queues=!mail,reports",
        "queues=mail,MAIL",
        "queues=-mail",
        "queues=[mail]",
        "queues=mail*",
        "queue.mail.workers=0",
        "queue.mail.workers=-1",
        "queue.mail.workers=two",
        "max-attempts=0"
      })
  void aBadValueStopsStartUpNamingItsKey(String setting) {
    assertThatThrownBy(() -> fixture.queue(setting))
        .isInstanceOf(QueueException.class)
        .hasMessageStartingWith("siding." + setting.substring(0, setting.indexOf('=')) + " in ");
  }

  @ParameterizedTest
  @CsvSource({
    "queue.mail.wrokers=1, Did you mean siding.queue.mail.workers?",
    "queues.mail.workers=1, Did you mean siding.queue.mail.workers?",
    "queues=!mail;queue.mail.workers=1, leaves out mail",
    "queue.bulk-mail.workers=1;queue.bulk_mail.workers=2, is given twice"
  })
  void aSlipOrAContradictionIsExplained(String settings, String advice) {
    assertThatThrownBy(() -> fixture.queue(settings.split(";", -1)))
        .isInstanceOf(QueueException.class)
        .hasMessageContaining(advice);
  }

  @Test
  void theEnvironmentsSpellingMatchesANameWhateverItsCaseAndSeparators() throws Exception {
    try (ChildJvm program =
        QueueFixture.program(PushesToEach.class)
            .env("SIDING_QUEUES", "mail")
            .env("SIDING_QUEUE_BULK_MAIL_WORKERS", "1")
            .start()) {
      assertThat(program.awaitExit()).isZero();
      assertThat(program.stdout())
          .contains("mail ran", "Bulk.Mail ran", "bulk-mail ran", "bulkmail was refused");
    }
  }

  static final class PushesToEach {
    public static void main(String[] args) {
      Queue queue = Queues.load();
      for (String name : List.of("mail", "Bulk.Mail", "bulk-mail", "bulkmail")) {
        try {
          queue.push(() -> System.out.println(name + " ran"), defaults().queue(name));
        } catch (PushException e) {
          System.out.println(name + " was refused");
        }
      }
    }
  }
}
