package dev.siding.tests.kit;

import static dev.siding.test.TestKit.assertNotQueued;
import static dev.siding.test.TestKit.assertNothingQueued;
import static dev.siding.test.TestKit.assertQueued;
import static dev.siding.test.TestKit.assertQueuedExactly;
import static dev.siding.test.TestKit.runJob;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import com.google.common.collect.Lists;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.inline.TestQueue;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TestKitTest {
  private static final JobOptions PLAIN = JobOptions.defaults();
  private static final JobOptions MAIL = PLAIN.queue("mail").delay(Duration.ofDays(3));

  interface Mailer {
    void send(String address);
  }

  record Send(String address) implements Job {
    @Override
    public void run() {
      JobContext.current().service(Mailer.class).send(address);
    }
  }

  record Note(int number) implements Job {
    @Override
    public void run() {}
  }

  private final TestQueue queue = new TestQueue();
  private final Mailer mailer = mock();

  @Test
  void waitingJobsAreFoundByValueTypeAndOptions() {
    queue.push(new Send("ann"), MAIL.meta("tenant", "acme").meta("plan", "free"));
    queue.push(new Note(1));

    assertQueued(queue, new Send("ann"));
    assertQueued(queue, new Send("ann"), MAIL.meta("plan", "free"));
    assertQueued(queue, new Note(1), PLAIN.queue("default").priority(0));
    assertQueuedExactly(queue, new Send("ann"), new Note(1));
    assertNotQueued(queue, new Send("bo"));
    assertThat(assertQueued(queue, Send.class)).isEqualTo(new Send("ann"));
  }

  @Test
  void aFailureListsWhatWasPushed() {
    queue.push(new Note(1));
    queue.push(new Send("ann"), MAIL);
    queue.drain();

    assertThatThrownBy(() -> assertQueued(queue, new Send("bo")))
        .hasMessage(
            """
            Expected one queued Send[address=bo], but found 0. Pushed so far:
              1. Note[number=1] (succeeded)
              2. Send[address=ann] (scheduled) with queue=mail, delay=PT72H\
            """);
  }

  @Test
  void eachAssertionFailsWhenItShould() {
    queue.push(new Send("ann"), MAIL);
    queue.pushAll(List.of(new Note(1), new Note(1)));

    fails("one queued Note[number=1], but found 2", () -> assertQueued(queue, new Note(1)));
    fails("one queued Note, but found 2", () -> assertQueued(queue, Note.class));
    fails("ann] with priority=1,", () -> assertQueued(queue, new Send("ann"), PLAIN.priority(1)));
    fails("found 0", () -> assertQueued(queue, new Send("ann"), MAIL.delay(Duration.ofDays(2))));
    fails("exactly", () -> assertQueuedExactly(queue, new Note(1), new Note(1), new Send("ann")));
    fails("no queued Send[address=ann]", () -> assertNotQueued(queue, new Send("ann")));
    fails("no queued Send, but found 1", () -> assertNotQueued(queue, Send.class));
    fails("no queued job, but found 3", () -> assertNothingQueued(queue));
    fails("Nothing was pushed.", () -> assertQueued(new TestQueue(), Note.class));
  }

  @Test
  void aJobThatHasRunIsNoLongerQueued() {
    queue.push(new Note(1));
    queue.drain();

    assertNothingQueued(queue);
    assertNotQueued(queue, Note.class);
    fails("Note[number=1] (succeeded)", () -> assertQueued(queue, new Note(1)));
  }

  @Test
  void aLongListIsSearchedWholeAndShownInPart() {
    IntStream.range(0, 120).forEach(n -> queue.push(new Note(n), PLAIN.priority(-n)));

    assertQueued(queue, new Note(3), PLAIN.priority(-3));
    fails("(70 earlier)\n  71. Note[number=70]", () -> assertNothingQueued(queue));
  }

  @Test
  void runJobOffersMocksLambdasAndObjectsAsServices() {
    List<String> log = Lists.newArrayList("old");
    Supplier<String> address = () -> "ann";
    Random dice = mock();

    runJob(
        () -> {
          JobContext context = JobContext.current();
          new Send(context.service(Supplier.class).get().toString()).run();
          context.service(Random.class).nextInt();
          context.service(List.class).clear();
        },
        mailer,
        address,
        dice,
        log);

    verify(mailer).send("ann");
    verify(dice).nextInt();
    assertThat(log).isEmpty();
  }

  @Test
  void runJobLeavesWhatTheJobPushesWaiting() {
    TestQueue after =
        runJob(
            () -> {
              Queue own = JobContext.current().queue();
              own.push(new Send(own.submit(() -> "ann").get()));
              own.push(new Note(1), PLAIN.queue("notes"));
            },
            mailer);

    assertQueuedExactly(after, new Send("ann"), new Note(1));
    after.drain();
    verify(mailer).send("ann");
    assertNothingQueued(after);
  }

  @Test
  void runJobRunsADelayedJobNowAndASnoozingJobOnce() {
    Job sleepy =
        new Job() {
          @Override
          public void run() {
            new Send(JobContext.current().meta("to").orElseThrow()).run();
            JobContext.current().snooze(Duration.ZERO);
          }

          @Override
          public JobOptions options() {
            return MAIL.meta("to", "ann");
          }
        };

    assertQueued(runJob(sleepy, mailer), sleepy);
    verify(mailer).send("ann");
  }

  @Test
  void runJobThrowsWhatTheJobThrows() {
    RuntimeException down = new IllegalStateException("down");
    doThrow(down).when(mailer).send("ann");

    assertThatThrownBy(() -> runJob(new Send("ann"), mailer)).isSameAs(down);
  }

  @Test
  void runJobNeverGuessesBetweenServices() {
    Mailer another = mock();
    Mailer fake = address -> {};

    assertThatThrownBy(() -> runJob(new Send("ann"), mailer, another))
        .hasMessageContaining("could not tell them apart");
    assertThatThrownBy(() -> runJob(new Send("ann"), mailer, fake))
        .hasMessageContaining("no service of type " + Mailer.class.getName());
  }

  private static void fails(String saying, Runnable assertion) {
    assertThatThrownBy(assertion::run)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(saying);
  }
}
