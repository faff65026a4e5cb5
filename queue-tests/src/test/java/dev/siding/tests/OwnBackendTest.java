package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.internal.bootstrap.UntrackedHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

class OwnBackendTest {
  private static final String LIST_BACKEND = "backend=" + ListQueue.class.getName();

  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  private final RunRecorder recorder = new RunRecorder();

  public static class ListQueue implements Queue {
    static final List<Job> JOBS = new ArrayList<>();

    @Override
    public void push(Job job) {
      JOBS.add(job);
    }
  }

  public static final class ClosableQueue extends ListQueue {
    static final AtomicInteger CLOSES = new AtomicInteger();

    @Override
    public void close() {
      CLOSES.incrementAndGet();
    }
  }

  @BeforeEach
  void forgetEarlierJobs() {
    ListQueue.JOBS.clear();
  }

  @Test
  void aLambdaIsAQueue() {
    List<Job> pushed = new ArrayList<>();
    Queue queue = pushed::add;
    List<Job> jobs = recorder.jobs(3);
    queue.pushAll(jobs);
    assertThat(pushed).isEqualTo(jobs);
    assertThat(result(queue.submit(Thread::currentThread))).isNotSameAs(Thread.currentThread());
    assertThat(result(CompletableFuture.supplyAsync(() -> 42, queue.asExecutor()))).isEqualTo(42);
    assertThatThrownBy(queue::awaitClose)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("awaitClose");
  }

  @Test
  void aLambdasSubmittedWorkCarriesTheMdcAndCanBeCancelled() {
    Queue queue = job -> {};
    MDC.put("request", "r1");
    assertThat(result(queue.submit(() -> MDC.get("request")))).isEqualTo("r1");
    BlockingJob blocker = fixture.blockingJob();
    CompletableFuture<Integer> future = queue.submit(() -> blocker.runAndReturn(1));
    blocker.awaitStarts(1);
    future.cancel(true);
    until(blocker::wasInterrupted);
  }

  @ParameterizedTest
  @ValueSource(strings = {"$", "."})
  void theSettingTakesAClassNameAndTheClassGetsTheVeryJobs(String nesting) {
    Queue queue = fixture.plainQueue(LIST_BACKEND.replace("$", nesting));
    List<Job> jobs = recorder.jobs(3);
    MDC.put("request", "r1");
    queue.push(jobs.get(0));
    queue.pushAll(jobs.subList(1, 3));
    assertThat(ListQueue.JOBS).isEqualTo(jobs);
  }

  @Test
  void itIsClosedOnceAndThenGetsNoJobs() {
    Queue queue = fixture.plainQueue("backend=" + ClosableQueue.class.getName());
    Background main = Background.blockedIn(queue::awaitClose);
    queue.close();
    queue.close();
    main.finish();
    assertThat(ClosableQueue.CLOSES).hasValue(1);
    assertThatThrownBy(() -> queue.push(() -> {})).isInstanceOf(PushException.class);
  }

  @Test
  void whatItCannotHonourIsRefusedByNameAtStartUp() {
    assertThatThrownBy(
            () ->
                fixture.queue(
                    builder ->
                        builder
                            .service(String.class, "x")
                            .aroundRun((job, next) -> next.run())
                            .threadFactory(Thread::new),
                    LIST_BACKEND))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll(
            "ListQueue", "services", "run interceptors", "error handler", "thread factory");
  }

  @Test
  void metaThatItCannotKeepIsRefusedAtThePush() {
    Queue queue =
        fixture.own(
            Queues.builder()
                .properties(QueueFixture.properties(LIST_BACKEND))
                .aroundPush((job, options, next) -> next.accept(options.meta("tenant", "acme")))
                .build());
    assertThatThrownBy(() -> queue.push(() -> {})).hasMessageContainingAll("ListQueue", "meta");
    assertThatThrownBy(() -> queue.pushAll(recorder.jobs(2))).hasMessageContaining("meta");
    assertThat(ListQueue.JOBS).isEmpty();
  }

  @Test
  void aRefusedPushAllSaysHowManyJobsWereTaken() {
    List<Job> jobs = new ArrayList<>();
    Queue two =
        job -> {
          if (jobs.size() == 2) {
            throw new PushException("Full.");
          }
          jobs.add(job);
        };
    assertThatThrownBy(() -> two.pushAll(Collections.<Job>nCopies(3, () -> {})))
        .isInstanceOfSatisfying(
            PushException.class, refused -> assertThat(refused.taken()).isEqualTo(2));
  }

  /** Its close() lasts until the test lets it end. */
  static final class SlowToClose implements Queue {
    static final BlockingJob CLOSING = new BlockingJob();

    @Override
    public void push(Job job) {}

    @Override
    public void close() {
      CLOSING.runIgnoringInterrupts();
    }
  }

  @Test
  void aBackendThatIsClosingGetsNoMorePushes() {
    Queue queue = fixture.plainQueue("backend=" + SlowToClose.class.getName());
    Background closer = Background.start(queue::close);
    SlowToClose.CLOSING.awaitStarts(1);
    try {
      assertThatThrownBy(() -> queue.push(() -> {})).isInstanceOf(PushException.class);
    } finally {
      SlowToClose.CLOSING.release();
      closer.finish();
    }
  }

  /** Takes options, and has a capacity of two jobs. */
  public static final class CapacityOfTwo implements Queue {
    private int taken;

    @Override
    public void push(Job job) {
      if (++taken > 2) {
        throw new PushException("It is full.");
      }
    }

    @Override
    public JobHandle push(Job job, JobOptions options) {
      push(job);
      return new UntrackedHandle(this);
    }
  }

  record Urgent() implements Job {
    @Override
    public void run() {}

    @Override
    public JobOptions options() {
      return JobOptions.defaults().priority(-1);
    }
  }

  @Test
  void aListOfJobsWithOptionsSaysHowManyWereTaken() {
    Queue queue = fixture.plainQueue("backend=" + CapacityOfTwo.class.getName());

    assertThatThrownBy(() -> queue.pushAll(List.of(new Urgent(), new Urgent(), new Urgent())))
        .isInstanceOfSatisfying(PushException.class, full -> assertThat(full.taken()).isEqualTo(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nested", "composed", "siblings"})
  void workThatFillsTheSharedPoolAndWaitsForMoreWorkFinishes(String way) throws Exception {
    Queue own = job -> {};
    int threads = 5 * Runtime.getRuntime().availableProcessors();
    CountDownLatch allBusy = new CountDownLatch(threads);
    List<CompletableFuture<Integer>> outer = new ArrayList<>();

    for (int i = 0; i < threads; i++) {
      outer.add(
          own.submit(
              () -> {
                allBusy.countDown();
                allBusy.await();
                CompletableFuture<Integer> second = new CompletableFuture<>();
                return switch (way) {
                  case "nested" -> own.submit(() -> own.submit(() -> 7).join()).join();
                  case "composed" ->
                      own.submit(() -> 6).thenCompose(six -> own.submit(() -> six + 1)).join();
                  default ->
                      own.submit(second::join)
                          .thenCombine(own.submit(() -> second.complete(7)), (seven, done) -> seven)
                          .join();
                };
              }));
    }

    for (CompletableFuture<Integer> future : outer) {
      assertThat(future.get(60, TimeUnit.SECONDS)).isEqualTo(7);
    }
  }
}
