package dev.siding.tests;

import static dev.siding.tests.Waiting.errorOf;
import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClosingTest {
  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();

  @Test
  void everyCloserWaitsUntilAllJobsHaveRunAndNoneIsInterrupted() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob worker = fixture.occupy(queue);
    queue.pushAll(recorder.jobs(20));
    Background first = Background.blockedIn(queue::close);
    Background second = Background.blockedIn(queue::close);
    worker.release();
    second.finish();
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(20));
    first.finish();
    assertThat(fixture.failures).isEmpty();
  }

  @Test
  void whileClosingRunningJobsMayPushAndOthersMayNot() {
    Queue queue = fixture.queue();
    BlockingJob blocker = fixture.blockingJob();
    queue.push(
        () -> {
          blocker.run();
          queue.pushAll(recorder.jobs(2));
          queue.push(() -> queue.push(recorder.job(queue.submit(() -> 2).get())));
        });
    Background closer = Background.blockedIn(queue::close);
    assertThatThrownBy(() -> queue.push(recorder.job(98))).isInstanceOf(PushException.class);
    Queue other = fixture.queue();
    assertThat(errorOf(other.submit(Executors.callable(() -> queue.push(recorder.job(99))))))
        .isInstanceOf(PushException.class);
    blocker.release();
    closer.finish();
    assertThat(recorder.ran()).containsExactlyInAnyOrder(0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void everyWorkersJobCanCloseTheQueueAndTheJobsBehindThemStillRun(int workers) {
    Queue queue = fixture.queue("workers=" + workers);
    BlockingJob blocker = fixture.blockingJob();
    List<Integer> ranAtClose = new CopyOnWriteArrayList<>();
    List<Job> jobs =
        new ArrayList<>(
            Collections.nCopies(
                workers,
                () -> {
                  blocker.run();
                  queue.close();
                  ranAtClose.add(recorder.ran().size());
                }));
    jobs.addAll(recorder.jobs(10));
    queue.pushAll(jobs);
    blocker.awaitStarts(workers);
    queue.push(recorder.job(10));
    blocker.release();
    until(() -> ranAtClose.size() == workers);
    assertThat(ranAtClose).containsOnly(11);
  }

  @Test
  void anErrorHandlerCanCloseTheQueue() {
    Queue[] queue = new Queue[1];
    queue[0] = fixture.queue(builder -> builder.errorHandler(failure -> queue[0].close()));
    queue[0].push(new Failing());
    Background.start(queue[0]::awaitClose).finish();
    assertThatThrownBy(() -> queue[0].push(() -> {})).isInstanceOf(PushException.class);
  }

  @Test
  void atTheTimeoutRunningJobsAreInterruptedAndTheRestAreReportedOneByOne() {
    Queue queue = fixture.queue("workers=1", "shutdown-timeout=20ms");
    BlockingJob running = fixture.blockingJob();
    List<Job> waiting = recorder.jobs(4);
    queue.pushAll(List.of(running, waiting.get(0), waiting.get(1)));
    running.awaitStarts(1);
    waiting.subList(2, 4).forEach(queue::push);
    CompletableFuture<Integer> submitted = queue.submit(() -> 1);
    queue.close();
    until(running::wasInterrupted);
    assertThat(fixture.notRun()).containsExactlyInAnyOrderElementsOf(waiting);
    assertThat(fixture.failures).extracting(JobFailure::id).hasSize(5).doesNotHaveDuplicates();
    assertThat(errorOf(submitted)).isInstanceOf(QueueException.class);
    assertThat(recorder.ran()).isEmpty();
  }

  @Test
  void anExecutorsTaskThatIsNotRunIsReported() {
    Queue queue = fixture.queue("workers=1", "shutdown-timeout=0s");
    fixture.occupy(queue);
    queue.asExecutor().execute(() -> {});
    queue.close();
    assertThat(fixture.notRun()).hasSize(1);
  }

  @Test
  void interruptingTheCloserReportsWhatIsLeftAndKeepsTheInterrupt() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob running = fixture.occupy(queue);
    List<Job> waiting = recorder.jobs(3);
    queue.pushAll(waiting);
    Thread.currentThread().interrupt();
    queue.close();
    assertThat(Thread.interrupted()).isTrue();
    until(running::wasInterrupted);
    assertThat(fixture.notRun()).containsExactlyInAnyOrderElementsOf(waiting);
  }

  @Test
  void aHandlerThatThrowsAndClosesStillReceivesEveryJobNotRun() {
    Queue[] queue = new Queue[1];
    queue[0] =
        fixture.queue(
            builder ->
                builder.errorHandler(
                    failure -> {
                      fixture.failures.add(failure);
                      if (failure.next() == Next.NOT_RUN) {
                        queue[0].close();
                      }
                      throw new IllegalStateException("pager is off");
                    }),
            "workers=1",
            "shutdown-timeout=0s");
    fixture.occupy(queue[0]);
    queue[0].pushAll(recorder.jobs(3));
    Background.start(queue[0]::close).finish();
    assertThat(fixture.notRun()).hasSize(3);
  }

  @Test
  void aJobThatIgnoresItsInterruptIsReportedOnceWithItsStack() {
    Queue queue = fixture.queue("workers=1", "shutdown-timeout=0s");
    Thread worker = result(queue.submit(Thread::currentThread));
    BlockingJob blocker = fixture.blockingJob();
    queue.push(
        () -> {
          blocker.runIgnoringInterrupts();
          new Failing().run();
        });
    blocker.awaitStarts(1);
    queue.close();
    blocker.release();
    until(() -> !worker.isAlive());
    assertThat(fixture.onlyFailure().error())
        .hasMessageContaining("ignored its interrupt")
        .hasStackTraceContaining("runIgnoringInterrupts");
  }

  @Test
  void aLongCloseSaysWhichJobsItWaitsFor() {
    Queue queue = fixture.queue();
    Job blocker = fixture.occupy(queue);
    Background closer = Background.blockedIn(queue::close);
    until(() -> output.stderr().contains(blocker.toString()));
    assertThat(output.stderr()).contains("still waits for");
    assertThat(closer.outcome()).isNotDone();
  }

  @Test
  void aJobCannotBeRetriedOnceTheQueueHasClosed() {
    Queue queue = fixture.queue();
    JobHandle dead =
        queue.push(
            () -> {
              throw new IllegalStateException();
            },
            JobOptions.defaults());
    queue.close();
    assertThatThrownBy(() -> queue.admin().retry(dead.id())).hasMessageContaining("closed");
    assertThat(dead.state()).isEqualTo(JobState.DEAD);
  }
}
