package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.inline.TestQueue;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TestQueueTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Duration HOUR = Duration.ofHours(1);

  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  @RegisterExtension final Output output = new Output();
  private final TestQueue queue = new TestQueue(START);
  private final RunRecorder recorder = new RunRecorder();

  @Test
  void jobsWaitInPushOrderWhateverOrderTheyWillRunIn() {
    List<Job> jobs = recorder.jobs(4);
    Failing failing = new Failing();
    queue.push(jobs.get(0), defaults().delay(HOUR));
    queue.push(jobs.get(1), defaults().queue("mail"));
    queue.push(jobs.get(2), defaults().priority(-1));
    queue.pushAll(List.of(jobs.get(3), failing));

    assertThat(queue.jobs()).startsWith(jobs.toArray(Job[]::new)).hasSize(5);
    assertThat(queue.jobs(Failing.class)).containsExactly(failing);
    assertThat(recorder.ran()).isEmpty();
  }

  @Test
  void aDrainRunsWhatIsDueAndWhatThatPushesOnTheCallersThread() {
    List<Thread> threads = new ArrayList<>();
    Job later = recorder.job(0);
    queue.push(later, defaults().delay(Duration.ofNanos(1)));
    queue.push(() -> JobContext.current().queue().push(() -> threads.add(Thread.currentThread())));

    queue.drain();

    assertThat(threads).containsExactly(Thread.currentThread());
    assertThat(queue.jobs()).containsExactly(later);
    assertThat(queue.now()).isEqualTo(START);
  }

  @Test
  void aDrainRethrowsAFailureWithoutLoggingItAndKeepsTheOtherJobs() {
    Failing failing = new Failing(new AssertionError("wrong total"));
    JobHandle handle = queue.push(failing, defaults().maxAttempts(5));
    queue.push(recorder.job(0));

    assertThatThrownBy(queue::drain).isSameAs(failing.error());

    assertThat(handle.state()).isEqualTo(JobState.DEAD);
    assertThat(output.lines()).isEmpty();
    assertThat(recorder.ran()).isEmpty();
    queue.drain();
    assertThat(recorder.ran()).containsExactly(0);
  }

  @Test
  void aCheckedFailureIsTheCauseOfWhatADrainThrows() {
    Failing failing = new Failing(new IOException("disk full"));
    queue.push(failing);

    assertThatThrownBy(queue::drain)
        .isInstanceOf(QueueException.class)
        .cause()
        .isSameAs(failing.error());
  }

  @Test
  void advancingStopsAtEachTimeWhenAJobFallsDue() {
    List<Instant> times = new ArrayList<>();
    Job note = () -> times.add(queue.now());
    queue.push(note, defaults().at(START.plusSeconds(30)));
    queue.push(
        () -> queue.push(note, defaults().delay(Duration.ofSeconds(5))),
        defaults().delay(Duration.ofSeconds(10)));

    queue.advance(Duration.ofMillis(29_999));
    assertThat(times).containsExactly(START.plusSeconds(15));
    queue.advance(Duration.ofMillis(1));

    assertThat(times).containsExactly(START.plusSeconds(15), START.plusSeconds(30));
    assertThat(queue.now()).isEqualTo(START.plusSeconds(30));
  }

  @Test
  void aWeekOfRetriesPassesInOneCall() {
    JobHandle job =
        queue
            .retryFailures()
            .push(new BackingOff(Duration.ofDays(1), new Failing()), defaults().maxAttempts(8));

    queue.advance(Duration.ofDays(7));

    assertThat(job.state()).isEqualTo(JobState.DEAD);
    assertThat(job.info().errors())
        .extracting(error -> Duration.between(START, error.at()))
        .isEqualTo(RunRecorder.upTo(8).stream().map(Duration::ofDays).toList());
  }

  @Test
  void aSnoozeUsesNoAttempt() {
    JobHandle job =
        queue.push(
            () -> {
              if (queue.now().isBefore(START.plus(HOUR))) {
                JobContext.current().snooze(Duration.ofMinutes(1));
              }
            },
            defaults().maxAttempts(1));

    queue.advance(HOUR);

    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(job.info().attempts()).isEqualTo(1);
  }

  @Test
  void theSettingsCanChooseItAndSetItsAttempts() {
    TestQueue loaded = (TestQueue) fixture.queue("backend=test", "max-attempts=3");
    loaded.retryFailures().push(new Failing());

    loaded.advance(HOUR);

    assertThat(fixture.failures)
        .extracting(JobFailure::next)
        .containsExactly(Next.RETRY, Next.RETRY, Next.DEAD);
  }

  @Test
  void theCallersInterruptIsKeptFromJobsAndGivenBack() {
    queue.push(() -> assertThat(Thread.currentThread().isInterrupted()).isFalse());
    Thread.currentThread().interrupt();

    queue.drain();

    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void theClockCannotGoBackOrBeTurnedByAJob() {
    queue.push(queue::drain);

    assertThatIllegalArgumentException().isThrownBy(() -> queue.advance(HOUR.negated()));
    assertThatThrownBy(queue::drain).hasMessageContaining("A job cannot drain");
  }

  @Test
  void aJobThatSnoozesForNoTimeLetsOthersGoFirst() {
    TestQueue fresh = new TestQueue();
    AtomicBoolean otherRan = new AtomicBoolean();
    JobHandle waiter =
        fresh.push(
            () -> {
              if (!otherRan.get()) {
                JobContext.current().snooze(Duration.ZERO);
              }
            },
            JobOptions.defaults());
    fresh.push(() -> otherRan.set(true));
    fresh.drain();
    assertThat(waiter.state()).isEqualTo(JobState.SUCCEEDED);
  }
}
