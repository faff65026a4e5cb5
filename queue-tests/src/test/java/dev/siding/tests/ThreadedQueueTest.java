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
  @RegisterExtension final Rig rig = new Rig();
  private final Tally tally = new Tally();
  private final List<Thread> workers = new CopyOnWriteArrayList<>();

  public static final class NamedHandler implements ErrorHandler {
    static final CompletableFuture<JobFailure> HEARD = new CompletableFuture<>();

    @Override
    public void handle(JobFailure failure) {
      HEARD.complete(failure);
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
    Queue queue = rig.queue("workers=2");
    rig.occupy(queue);
    queue.push(tally.job(1));
    tally.awaitRuns(1);
    assertThat(tally.ran()).containsExactly(1);
  }

  @Test
  void aSlowJobInAListHoldsUpNoneOfTheRest() {
    List<Job> jobs = new ArrayList<>(tally.jobs(50));
    jobs.add(0, rig.gate());
    rig.queue("workers=2").pushAll(jobs);
    tally.awaitRuns(50);
    assertThat(tally.ran()).isEqualTo(Tally.upTo(50));
  }

  @Test
  void asManyJobsRunAtOnceAsThereAreWorkers() {
    Queue queue = rig.queue(this::watchWorkers, "workers=3");
    Gate gate = rig.gate();
    queue.pushAll(Collections.nCopies(10, gate));
    gate.awaitArrivals(3);
    assertThat(workers)
        .hasSize(3)
        .allMatch(Thread::isDaemon)
        .allMatch(thread -> thread.getName().equals("mine"));
  }

  @Test
  void thereAreFiveWorkersForEachCoreUnlessSet() {
    rig.own(watchWorkers(Queues.builder().properties(new Properties())).build());
    assertThat(workers).hasSize(5 * Runtime.getRuntime().availableProcessors());
  }

  @Test
  void anIdleQueuesWorkersAreBlockedWithNoTimerAndEndWhenItCloses() {
    Queue queue = rig.queue(this::watchWorkers, "workers=3");
    queue.pushAll(tally.jobs(100));
    tally.awaitRuns(100);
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
      Thread worker = result(rig.queue("virtual-threads=true").submit(Thread::currentThread));
      assertThat(Thread.class.getMethod("isVirtual").invoke(worker)).isEqualTo(true);
    } else {
      assertThatThrownBy(() -> rig.queue("virtual-threads=true"))
          .isInstanceOf(QueueException.class)
          .hasMessageContainingAll(
              "siding.virtual-threads", "Java 21", "this is Java " + Runtime.version().feature());
    }
  }

  @Test
  void virtualThreadsCannotGoWithAThreadFactory() {
    assertThatThrownBy(() -> rig.queue(this::watchWorkers, "virtual-threads=true"))
        .hasMessageContainingAll("siding.virtual-threads", "thread factory");
  }

  @Test
  void aFailureIsLoggedOnceNamingTheJob() {
    Queue queue = rig.plainQueue();
    Failing job = new Failing();
    queue.push(job);
    queue.close();
    assertThat(output.onlyError()).contains(job.toString(), "will not be tried again");
    assertThat(output.errors().get(0).getThrowableProxy().getMessage()).isEqualTo("out of stamps");
    assertThat(output.stderr()).isEmpty();
  }

  @Test
  void aJobsTextCannotForgeOrFloodTheLog() {
    Queue queue = rig.plainQueue();
    queue.push(new Failing(new IOException("{} %s\nERROR forged" + "x".repeat(10_000))));
    queue.close();
    assertThat(output.onlyError()).contains("{} %s").hasLineCount(1).hasSizeLessThan(1000);
  }

  @Test
  void aFailureGoesToTheHandlerInsteadOfTheLog() {
    Queue queue = rig.queue();
    Failing job = new Failing();
    queue.push(job);
    queue.close();
    assertThat(rig.onlyFailure())
        .extracting(JobFailure::job, JobFailure::error, JobFailure::attempt, JobFailure::next)
        .containsExactly(job, job.error(), 1, Next.DEAD);
    assertThat(output.errors()).isEmpty();
  }

  @Test
  void theHandlerCanBeNamedInTheSettings() {
    Failing job = new Failing();
    rig.plainQueue("error-handler=" + NamedHandler.class.getName()).push(job);
    assertThat(result(NamedHandler.HEARD).job()).isSameAs(job);
  }
}
