package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ThreadedQueueTest {
  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();
  private final List<Thread> workers = new CopyOnWriteArrayList<>();

  public static final class NamedHandler implements ErrorHandler {
    static final CompletableFuture<JobFailure> REPORTED = new CompletableFuture<>();

    @Override
    public void handle(JobFailure failure) {
      REPORTED.complete(failure);
    }
  }

  private Queues.Builder watchWorkers(Queues.Builder builder) {
    return builder.threadFactory(
        loop -> {
          Thread thread = new Thread(loop, "mine");
          workers.add(thread);
          return thread;
        });
  }

  @Test
  void pushReturnsWhileTheJobIsStillRunningAndOtherWorkersGoOn() {
    Queue queue = fixture.queue("workers=2");
    fixture.occupy(queue);
    queue.push(recorder.job(1));
    recorder.awaitRuns(1);
    assertThat(recorder.ran()).containsExactly(1);
  }

  @Test
  void aSlowJobInAListHoldsUpNoneOfTheRest() {
    List<Job> jobs = new ArrayList<>(recorder.jobs(50));
    jobs.add(0, fixture.blockingJob());
    fixture.queue("workers=2").pushAll(jobs);
    recorder.awaitRuns(50);
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(50));
  }

  @Test
  void asManyJobsRunAtOnceAsThereAreWorkers() {
    Queue queue = fixture.queue(this::watchWorkers, "workers=3");
    BlockingJob blocker = fixture.blockingJob();
    queue.pushAll(Collections.nCopies(10, blocker));
    blocker.awaitStarts(3);
    assertThat(workers)
        .hasSize(3)
        .allMatch(Thread::isDaemon)
        .allMatch(thread -> thread.getName().equals("mine"));
  }

  @Test
  void thereAreFiveWorkersForEachCoreUnlessSet() {
    fixture.own(watchWorkers(Queues.builder().properties(new Properties())).build());
    assertThat(workers).hasSize(5 * Runtime.getRuntime().availableProcessors());
  }

  @Test
  void anIdleQueuesWorkersAreBlockedWithNoTimerAndEndWhenItCloses() {
    Queue queue = fixture.queue(this::watchWorkers, "workers=3");
    queue.pushAll(recorder.jobs(100));
    recorder.awaitRuns(100);
    assertThat(workers).hasSize(3);
    until(
        () ->
            workers.stream().allMatch(worker -> worker.getState() == Thread.State.WAITING)
                && workers.stream().anyMatch(ThreadedQueueTest::isBlockedInTake));
    queue.close();
    until(() -> workers.stream().noneMatch(Thread::isAlive));
  }

  private static boolean isBlockedInTake(Thread worker) {
    return worker.getState() == Thread.State.WAITING
        && Arrays.toString(worker.getStackTrace()).contains("LinkedBlockingQueue.take");
  }

  @Test
  void virtualThreadsWorkFromJava21AndAreRefusedClearlyBelow() throws Exception {
    if (Runtime.version().feature() >= 21) {
      Thread worker = result(fixture.queue("virtual-threads=true").submit(Thread::currentThread));
      assertThat(Thread.class.getMethod("isVirtual").invoke(worker)).isEqualTo(true);
    } else {
      assertThatThrownBy(() -> fixture.queue("virtual-threads=true"))
          .isInstanceOf(QueueException.class)
          .hasMessageContainingAll(
              "siding.virtual-threads", "Java 21", "this is Java " + Runtime.version().feature());
    }
  }

  @Test
  void virtualThreadsCannotGoWithAThreadFactory() {
    assertThatThrownBy(() -> fixture.queue(this::watchWorkers, "virtual-threads=true"))
        .hasMessageContainingAll("siding.virtual-threads", "thread factory");
  }

  @Test
  void aFailureIsLoggedOnceNamingTheJob() {
    Queue queue = fixture.plainQueue();
    Failing job = new Failing();
    queue.push(job);
    queue.close();
    assertThat(output.onlyError()).contains(job.toString(), "will not be tried again");
    assertThat(output.errors().get(0).getThrowableProxy().getMessage()).isEqualTo("out of stamps");
    assertThat(output.stderr()).isEmpty();
  }

  @Test
  void aJobsTextCannotForgeOrFloodTheLog() {
    Queue queue = fixture.plainQueue();
    queue.push(new Failing(new IOException("{} %s\nERROR forged" + "x".repeat(10_000))));
    queue.close();
    assertThat(output.onlyError()).contains("{} %s").hasLineCount(1).hasSizeLessThan(1000);
  }

  @Test
  void aFailureGoesToTheHandlerInsteadOfTheLog() {
    Queue queue = fixture.queue();
    Failing job = new Failing();
    queue.push(job);
    queue.close();
    assertThat(fixture.onlyFailure())
        .extracting(JobFailure::job, JobFailure::error, JobFailure::attempt, JobFailure::next)
        .containsExactly(job, job.error(), 1, Next.DEAD);
    assertThat(output.errors()).isEmpty();
  }

  @Test
  void theHandlerCanBeNamedInTheSettings() {
    Failing job = new Failing();
    fixture.plainQueue("error-handler=" + NamedHandler.class.getName()).push(job);
    assertThat(result(NamedHandler.REPORTED).job()).isSameAs(job);
  }
}
