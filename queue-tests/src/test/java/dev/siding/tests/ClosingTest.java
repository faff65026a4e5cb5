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
  @RegisterExtension final Rig rig = new Rig();
  private final Tally tally = new Tally();

  @Test
  void everyCloserWaitsUntilAllJobsHaveRunAndNoneIsInterrupted() {
    Queue queue = rig.queue("workers=1");
    Gate worker = rig.occupy(queue);
    queue.pushAll(tally.jobs(20));
    Background first = Background.blockedIn(queue::close);
    Background second = Background.blockedIn(queue::close);
    worker.open();
    second.finish();
    assertThat(tally.ran()).isEqualTo(Tally.upTo(20));
    first.finish();
    assertThat(rig.failures).isEmpty();
  }

  @Test
  void whileClosingRunningJobsMayPushAndOthersMayNot() {
    Queue queue = rig.queue();
    Gate gate = rig.gate();
    queue.push(
        () -> {
          gate.run();
          queue.pushAll(tally.jobs(2));
          queue.push(() -> queue.push(tally.job(queue.submit(() -> 2).get())));
        });
    Background closer = Background.blockedIn(queue::close);
    assertThatThrownBy(() -> queue.push(tally.job(98))).isInstanceOf(PushException.class);
    Queue other = rig.queue();
    assertThat(errorOf(other.submit(Executors.callable(() -> queue.push(tally.job(99))))))
        .isInstanceOf(PushException.class);
    gate.open();
    closer.finish();
    assertThat(tally.ran()).containsExactlyInAnyOrder(0, 1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void everyWorkersJobCanCloseTheQueueAndTheJobsBehindThemStillRun(int workers) {
    Queue queue = rig.queue("workers=" + workers);
    Gate gate = rig.gate();
    List<Integer> ranAtClose = new CopyOnWriteArrayList<>();
    List<Job> jobs =
        new ArrayList<>(
            Collections.nCopies(
                workers,
                () -> {
                  gate.run();
                  queue.close();
                  ranAtClose.add(tally.ran().size());
                }));
    jobs.addAll(tally.jobs(10));
    queue.pushAll(jobs);
    gate.awaitArrivals(workers);
    queue.push(tally.job(10));
    gate.open();
    until(() -> ranAtClose.size() == workers);
    assertThat(ranAtClose).containsOnly(11);
  }

  @Test
  void anErrorHandlerCanCloseTheQueue() {
    Queue[] queue = new Queue[1];
    queue[0] = rig.queue(builder -> builder.errorHandler(failure -> queue[0].close()));
    queue[0].push(new Failing());
    Background.start(queue[0]::awaitClose).finish();
    assertThatThrownBy(() -> queue[0].push(() -> {})).isInstanceOf(PushException.class);
  }

  @Test
  void atTheTimeoutRunningJobsAreInterruptedAndTheRestAreReportedOneByOne() {
    Queue queue = rig.queue("workers=1", "shutdown-timeout=20ms");
    Gate running = rig.gate();
    List<Job> waiting = tally.jobs(4);
    queue.pushAll(List.of(running, waiting.get(0), waiting.get(1)));
    running.awaitArrivals(1);
    waiting.subList(2, 4).forEach(queue::push);
    CompletableFuture<Integer> submitted = queue.submit(() -> 1);
    queue.close();
    until(running::wasInterrupted);
    assertThat(rig.notRun()).containsExactlyInAnyOrderElementsOf(waiting);
    assertThat(rig.failures).extracting(JobFailure::id).hasSize(5).doesNotHaveDuplicates();
    assertThat(errorOf(submitted)).isInstanceOf(QueueException.class);
    assertThat(tally.ran()).isEmpty();
  }

  @Test
  void anExecutorsTaskThatIsNotRunIsReported() {
    Queue queue = rig.queue("workers=1", "shutdown-timeout=0s");
    rig.occupy(queue);
    queue.asExecutor().execute(() -> {});
    queue.close();
    assertThat(rig.notRun()).hasSize(1);
  }

  @Test
  void interruptingTheCloserReportsWhatIsLeftAndKeepsTheInterrupt() {
    Queue queue = rig.queue("workers=1");
    Gate running = rig.occupy(queue);
    List<Job> waiting = tally.jobs(3);
    queue.pushAll(waiting);
    Thread.currentThread().interrupt();
    queue.close();
    assertThat(Thread.interrupted()).isTrue();
    until(running::wasInterrupted);
    assertThat(rig.notRun()).containsExactlyInAnyOrderElementsOf(waiting);
  }

  @Test
  void aHandlerThatThrowsAndClosesStillHearsOfEveryJobNotRun() {
    Queue[] queue = new Queue[1];
    queue[0] =
        rig.queue(
            builder ->
                builder.errorHandler(
                    failure -> {
                      rig.failures.add(failure);
                      if (failure.next() == Next.NOT_RUN) {
                        queue[0].close();
                      }
                      throw new IllegalStateException("pager is off");
                    }),
            "workers=1",
            "shutdown-timeout=0s");
    rig.occupy(queue[0]);
    queue[0].pushAll(tally.jobs(3));
    Background.start(queue[0]::close).finish();
    assertThat(rig.notRun()).hasSize(3);
  }

  @Test
  void aJobThatIgnoresItsInterruptIsReportedOnceWithItsStack() {
    Queue queue = rig.queue("workers=1", "shutdown-timeout=0s");
    Thread worker = result(queue.submit(Thread::currentThread));
    Gate gate = rig.gate();
    queue.push(
        () -> {
          gate.runIgnoringInterrupts();
          new Failing().run();
        });
    gate.awaitArrivals(1);
    queue.close();
    gate.open();
    until(() -> !worker.isAlive());
    assertThat(rig.onlyFailure().error())
        .hasMessageContaining("ignored its interrupt")
        .hasStackTraceContaining("runIgnoringInterrupts");
  }

  @Test
  void aLongCloseSaysWhichJobsItWaitsFor() {
    Queue queue = rig.queue();
    Job gate = rig.occupy(queue);
    Background closer = Background.blockedIn(queue::close);
    until(() -> output.stderr().contains(gate.toString()));
    assertThat(output.stderr()).contains("still waits for");
    assertThat(closer.outcome()).isNotDone();
  }

  @Test
  void aJobCannotBeRetriedOnceTheQueueHasClosed() {
    Queue queue = rig.queue();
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
