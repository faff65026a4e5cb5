package dev.siding.tests;

import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.threaded.ThreadedConsumer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ThreadedConsumerTest {
  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();
  private final BlockingQueue<Job> source = new LinkedBlockingQueue<>();

  /** Until it is mended, it does its fault and gives null in place of a job. */
  @SuppressWarnings("serial")
  private static final class FaultySource extends LinkedBlockingQueue<Job> {
    final AtomicInteger asked = new AtomicInteger();
    volatile boolean mended;
    private final Runnable fault;

    FaultySource(Runnable fault) {
      this.fault = fault;
    }

    private boolean fails() {
      if (mended) {
        return false;
      }
      asked.incrementAndGet();
      fault.run();
      return true;
    }

    @Override
    public Job take() throws InterruptedException {
      return fails() ? null : super.take();
    }

    @Override
    public Job poll() {
      return fails() ? null : super.poll();
    }
  }

  static Stream<BlockingQueue<Job>> sources() {
    return Stream.of(
        new LinkedBlockingQueue<>(),
        new ArrayBlockingQueue<>(2),
        new SynchronousQueue<>(),
        new LinkedBlockingDeque<>(),
        new LinkedTransferQueue<>());
  }

  static Stream<Runnable> faults() {
    return Stream.of(
        () -> {},
        new Failing()::run,
        new Failing(new NoClassDefFoundError())::run,
        new Failing(new InterruptedException())::run);
  }

  private ThreadedConsumer own(ThreadedConsumer consumer) {
    fixture.afterwards(consumer::shutdown);
    return consumer;
  }

  @ParameterizedTest
  @MethodSource("sources")
  void itRunsTheJobsOfAnyBlockingQueueInOrder(BlockingQueue<Job> any) throws Exception {
    ThreadedConsumer consumer = own(ThreadedConsumer.start(any));
    for (Job job : recorder.jobs(50)) {
      any.put(job);
    }
    consumer.shutdown();
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(50));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aSourceThatReturnsNullOrThrowsIsReportedOnceAndConsumedAgain(Runnable fault) {
    FaultySource faulty = new FaultySource(fault);
    own(ThreadedConsumer.start(faulty));
    until(() -> faulty.asked.get() >= 8);
    faulty.mended = true;
    faulty.add(recorder.job(1));
    recorder.awaitRuns(1);
    assertThat(output.onlyError()).contains(FaultySource.class.getName());
  }

  @Test
  void shutdownReturnsEvenIfTheSourceNeverRecovers() {
    ThreadedConsumer consumer = ThreadedConsumer.start(new FaultySource(new Failing()::run));
    Background.start(consumer::shutdown).finish();
    assertThat(output.onlyError()).contains(FaultySource.class.getName());
  }

  @Test
  void aFailureIsLoggedAndTheNextJobRuns() {
    Failing failing = new Failing(new OutOfMemoryError());
    source.addAll(List.of(failing, recorder.job(1)));
    ThreadedConsumer.start(source).shutdown();
    assertThat(output.onlyError()).contains(failing.toString());
    assertThat(recorder.ran()).containsExactly(1);
  }

  @Test
  void itCanHaveSeveralWorkersAndAHandler() {
    BlockingJob blocker = fixture.blockingJob();
    Failing failing = new Failing();
    source.addAll(List.of(blocker, blocker, failing));
    ThreadedConsumer consumer = own(ThreadedConsumer.start(source, 2, fixture.failures::add));
    blocker.awaitStarts(2);
    blocker.release();
    consumer.shutdown();
    assertThat(fixture.onlyFailure().job()).isSameAs(failing);
  }

  @Test
  void itNeedsAWorker() {
    assertThatThrownBy(() -> ThreadedConsumer.start(source, 0))
        .hasMessageContaining("at least one worker");
  }

  @Test
  void shutdownRunsWhatJobsPushMeanwhile() {
    BlockingJob blocker = fixture.blockingJob();
    source.add(() -> JobContext.current().queue().push(blocker.runAndReturn(recorder.job(1))));
    Background closer = Background.blockedIn(ThreadedConsumer.start(source)::shutdown);
    blocker.release();
    closer.finish();
    assertThat(recorder.ran()).containsExactly(1);
  }

  @Test
  void aJobCanShutItsOwnConsumerDown() {
    CompletableFuture<ThreadedConsumer> consumer = new CompletableFuture<>();
    source.add(
        () -> {
          consumer.get().shutdown();
          recorder.job(2).run();
        });
    source.add(recorder.job(1));
    consumer.complete(ThreadedConsumer.start(source));
    recorder.awaitRuns(2);
    assertThat(recorder.ran()).containsExactly(1, 2);
  }

  @Test
  void anInterruptedShutdownInterruptsTheRunningJobAndLeavesTheRestInTheSource() {
    BlockingJob blocker = fixture.blockingJob();
    Job waiting = recorder.job(1);
    source.addAll(List.of(blocker, waiting));
    Background closer = Background.blockedIn(ThreadedConsumer.start(source)::shutdown);
    blocker.awaitStarts(1);
    closer.thread().interrupt();
    closer.finish();
    until(blocker::wasInterrupted);
    assertThat(source).containsExactly(waiting);
  }

  private record With(JobOptions options, Job work) implements Job {
    @Override
    public void run() throws Exception {
      work.run();
    }
  }

  static Stream<JobOptions> beyondAConsumer() {
    JobOptions none = JobOptions.defaults();
    return Stream.of(
        none.delay(Duration.ofDays(1)),
        none.at(Instant.now().plus(Duration.ofDays(1))),
        none.timeout(Duration.ofSeconds(1)),
        none.maxAttempts(2),
        none.queue("mail"),
        none.priority(1),
        none.unique("a"),
        none.ordered("a"),
        none.rate("a", 1, Duration.ofHours(1)));
  }

  @ParameterizedTest
  @MethodSource("beyondAConsumer")
  void aJobWithAnOptionThatItCannotHonourIsReportedAsNotRun(JobOptions options) {
    Job job = new With(options, recorder.job(1));
    source.addAll(List.of(job, recorder.job(2)));
    ThreadedConsumer.start(source, 1, fixture.failures::add).shutdown();
    assertThat(recorder.ran()).containsExactly(2);
    assertThat(fixture.notRun()).containsExactly(job);
    assertThat(fixture.onlyFailure().error())
        .hasMessageContaining("option " + options.names().get(0));
  }

  @Test
  void soIsOneWhoseOptionsAreBroken() {
    source.add(new With(null, recorder.job(1)));
    ThreadedConsumer.start(source, 1, fixture.failures::add).shutdown();
    assertThat(recorder.ran()).isEmpty();
    assertThat(fixture.onlyFailure().next()).isEqualTo(JobFailure.Next.NOT_RUN);
  }

  @Test
  void itHonoursMetaOneAttemptAndWhatAsksForNothing() {
    JobOptions options =
        JobOptions.defaults().meta("a", "b").maxAttempts(1).delay(Duration.ZERO).priority(0);
    CompletableFuture<Optional<String>> seen = new CompletableFuture<>();
    source.add(new With(options, () -> seen.complete(JobContext.current().meta("a"))));
    ThreadedConsumer.start(source).shutdown();
    assertThat(seen).isCompletedWithValue(Optional.of("b"));
  }

  @Test
  void prioritiesAreLeftToASourceThatSortsItsJobs() {
    BlockingQueue<Job> sorted =
        new PriorityBlockingQueue<>(2, Comparator.comparing(job -> job.options().priority()));
    sorted.add(new With(JobOptions.defaults().priority(2), recorder.job(2)));
    sorted.add(new With(JobOptions.defaults().priority(1), recorder.job(1)));
    ThreadedConsumer.start(sorted).shutdown();
    assertThat(recorder.ran()).containsExactly(1, 2);
  }

  @Test
  void closingAConsumerRunsTheJobsThatAreLeft() {
    AtomicInteger ran = new AtomicInteger();
    BlockingQueue<Job> jobs =
        new LinkedBlockingQueue<>(Collections.<Job>nCopies(1000, ran::incrementAndGet));

    ThreadedConsumer consumer = ThreadedConsumer.start(jobs, 2);
    try (consumer) {
      jobs.add(ran::incrementAndGet);
    }

    assertThat(ran).hasValue(1001);
  }
}
