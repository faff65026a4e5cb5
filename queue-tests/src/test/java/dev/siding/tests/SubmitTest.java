package dev.siding.tests;

import static dev.siding.tests.Waiting.errorOf;
import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SubmitTest {
  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  /** The ways in which code waits for a future. */
  enum Wait {
    GET,
    TIMED_GET,
    JOIN,
    LATER_STAGE,
    ALL_OF,
    LATCH,
    EXECUTOR
  }

  private static int answer(Queue queue, Wait wait) throws Exception {
    CompletableFuture<Integer> future =
        wait == Wait.EXECUTOR
            ? CompletableFuture.supplyAsync(() -> 42, queue.asExecutor())
            : queue.submit(() -> 42);
    return switch (wait) {
      case GET, EXECUTOR -> future.get();
      case TIMED_GET -> future.get(1, TimeUnit.HOURS);
      case JOIN -> future.join();
      case LATER_STAGE -> future.thenApply(value -> value).join();
      case ALL_OF -> CompletableFuture.allOf(future).thenApply(done -> future.join()).join();
      case LATCH -> {
        CountDownLatch done = new CountDownLatch(1);
        var unused = future.thenRun(done::countDown);
        done.await();
        yield future.join();
      }
    };
  }

  @ParameterizedTest
  @EnumSource
  void everyWorkerWaitsOnAFutureFromTheSameQueueAndAllFinish(Wait wait) {
    Queue queue = fixture.queue("workers=3");
    CyclicBarrier allBusy = new CyclicBarrier(3);
    List<Integer> answers = new CopyOnWriteArrayList<>();
    queue.pushAll(
        Collections.<Job>nCopies(
            3,
            () -> {
              allBusy.await();
              answers.add(answer(queue, wait));
            }));
    Background.start(queue::close).finish();
    assertThat(answers).containsExactly(42, 42, 42);
  }

  @Test
  void theOnlyWorkerCanWaitForWorkThatWasSubmittedBehindIt() {
    Queue queue = fixture.queue("workers=1");
    AtomicInteger runs = new AtomicInteger();
    CompletableFuture<CompletableFuture<Integer>> handOver = new CompletableFuture<>();
    CompletableFuture<Integer> first = queue.submit(() -> handOver.get().get());
    handOver.complete(queue.submit(runs::incrementAndGet).thenApply(run -> run * 10));
    assertThat(result(first)).isEqualTo(10);
    queue.close();
    assertThat(runs).hasValue(1);
  }

  @Test
  void workCanWaitForWorkManyLevelsDeep() {
    Queue queue = fixture.queue("workers=1");
    assertThat(result(fibonacci(queue, 10))).isEqualTo(55);
  }

  private static CompletableFuture<Integer> fibonacci(Queue queue, int n) {
    return queue.submit(
        () -> n < 2 ? n : fibonacci(queue, n - 1).get() + fibonacci(queue, n - 2).get());
  }

  @Test
  void blockingWorkLeavesTheCallersThread() {
    BlockingJob blocker = fixture.blockingJob();
    CompletableFuture<String> future = fixture.queue().submit(() -> blocker.runAndReturn("done"));
    blocker.awaitStarts(1);
    assertThat(future).isNotDone();
    blocker.release();
    assertThat(result(future)).isEqualTo("done");
  }

  @Test
  void workThatIsCancelledBeforeItsTurnNeverRuns() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob worker = fixture.occupy(queue);
    AtomicInteger runs = new AtomicInteger();
    assertThat(queue.submit(runs::incrementAndGet).cancel(false)).isTrue();
    worker.release();
    queue.close();
    assertThat(runs).hasValue(0);
    assertThat(fixture.failures).isEmpty();
  }

  @Test
  void cancellingInterruptsRunningWork() {
    BlockingJob blocker = fixture.blockingJob();
    CompletableFuture<Integer> future = fixture.queue().submit(() -> blocker.runAndReturn(1));
    blocker.awaitStarts(1);
    assertThat(future.cancel(true)).isTrue();
    until(blocker::wasInterrupted);
    assertThat(future).isCancelled();
  }

  @Test
  void cancellingWithoutAnInterruptLetsRunningWorkFinish() {
    BlockingJob blocker = fixture.blockingJob();
    CompletableFuture<Integer> finished = new CompletableFuture<>();
    CompletableFuture<Boolean> future =
        fixture
            .queue()
            .submit(
                () -> {
                  blocker.runIgnoringInterrupts();
                  return finished.complete(Thread.interrupted() ? -1 : 1);
                });
    blocker.awaitStarts(1);
    assertThat(future.cancel(false)).isTrue();
    blocker.release();
    assertThat(result(finished)).isEqualTo(1);
    assertThat(future).isCancelled();
  }

  @Test
  void aTimeoutOnTheFutureStopsTheWorkToo() {
    BlockingJob blocker = fixture.blockingJob();
    CompletableFuture<Integer> future = fixture.queue().submit(() -> blocker.runAndReturn(1));
    blocker.awaitStarts(1);
    assertThat(errorOf(future.orTimeout(1, TimeUnit.MILLISECONDS)))
        .isInstanceOf(TimeoutException.class);
    until(blocker::wasInterrupted);
  }

  @Test
  void aCancelThatRacesTheEndOfTheWorkNeverInterruptsTheNext() throws Exception {
    Queue queue = fixture.queue("workers=1");
    for (int round = 0; round < 500; round++) {
      CountDownLatch begun = new CountDownLatch(1);
      CompletableFuture<?> cancelled =
          queue.submit(
              () -> {
                begun.countDown();
                return 1;
              });
      CompletableFuture<Boolean> next = queue.submit(Thread::interrupted);
      begun.await();
      cancelled.cancel(true);
      assertThat(next.get()).isFalse();
    }
  }

  @Test
  void aLongChainOfAsyncStagesNeedsNoMoreThreads() {
    Queue queue = fixture.queue("workers=2");
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    CompletableFuture<Void> start = new CompletableFuture<>();
    CompletableFuture<Void> chain = start;
    for (int i = 0; i < 500; i++) {
      chain = chain.thenRunAsync(() -> threads.add(Thread.currentThread()), queue.asExecutor());
    }
    start.complete(null);
    result(chain);
    // A stage that is parked for a moment may get a spare thread, but not one each.
    assertThat(threads).hasSizeLessThan(50);
  }

  @Test
  void aJobCanWaitThroughAllOfForWorkThatAnotherSubmitted() {
    Queue queue = fixture.queue("workers=1");
    CompletableFuture<CompletableFuture<Integer>> handed = new CompletableFuture<>();
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    queue.push(
        () -> {
          CompletableFuture.allOf(handed.join()).join();
          done.complete(true);
        });
    handed.complete(queue.submit(() -> 1));
    assertThat(result(done)).isTrue();
  }

  @Test
  void cancelledWorkFreesItsCapacity() {
    Queue queue = fixture.queue("workers=1", "capacity=1", "push-timeout=0s");
    BlockingJob blocker = fixture.occupy(queue);
    queue.submit(() -> 1).cancel(true);
    CompletableFuture<Integer> second = queue.submit(() -> 2);
    blocker.release();
    assertThat(result(second)).isEqualTo(2);
  }

  @Test
  void anInterceptorThatSkipsTheWorkFailsItsFuture() {
    Queue queue = fixture.queue(builder -> builder.aroundRun((job, next) -> {}));
    assertThat(errorOf(queue.submit(() -> 1))).hasMessageContaining("without running");
  }

  @Test
  void pushedJobsAndSubmittedWorkTakeTurns() {
    Queue queue = fixture.queue("workers=1");
    BlockingJob blocker = fixture.occupy(queue);
    List<String> order = new CopyOnWriteArrayList<>();
    for (int i = 0; i < 3; i++) {
      queue.push(() -> order.add("job"), JobOptions.defaults());
      var unused = queue.submit(() -> order.add("work"));
    }
    blocker.release();
    queue.close();
    assertThat(order).containsExactly("job", "work", "job", "work", "job", "work");
  }
}
