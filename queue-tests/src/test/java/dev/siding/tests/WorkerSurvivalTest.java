package dev.siding.tests;

import static dev.siding.tests.Waiting.result;
import static dev.siding.tests.Waiting.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobFailure.Next;
import dev.siding.Queue;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing that users' code throws, or leaves on its thread, harms a worker or another job. */
class WorkerSurvivalTest {
  @RegisterExtension final Output output = new Output();
  @RegisterExtension final QueueFixture fixture = new QueueFixture();

  /** The points from which users' code runs on a worker. */
  enum CallSite {
    JOB,
    JOB_IN_A_LIST,
    SUBMITTED_WORK,
    EXECUTOR_TASK,
    FUTURE_CALLBACK,
    INTERCEPTOR,
    ERROR_HANDLER
  }

  private static final class Unprintable extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new IllegalStateException("getMessage");
    }
  }

  private record Nameless() implements Job {
    @Override
    public void run() {
      throw new IllegalStateException("run");
    }

    @Override
    public String toString() {
      throw new AssertionError("toString");
    }
  }

  static Stream<Named<Runnable>> throwers() {
    Exception circular = new Exception("first");
    circular.initCause(new Exception("second", circular));
    return Stream.of(
        Named.of("OutOfMemoryError", new Failing(new OutOfMemoryError("heap"))::run),
        Named.of("StackOverflowError", () -> descend(0)),
        Named.of("NoClassDefFoundError", new Failing(new NoClassDefFoundError("Gone"))::run),
        Named.of("InterruptedException", new Failing(new InterruptedException())::run),
        Named.of("a bare Throwable", new Failing(new Throwable())::run),
        Named.of("circular causes", new Failing(circular)::run),
        Named.of("an error that cannot be printed", new Failing(new Unprintable())::run));
  }

  private static int descend(int depth) {
    return depth < 0 ? 0 : descend(depth + 1) + 1;
  }

  static Stream<Object[]> mischiefAtEveryCallSite() {
    Named<Runnable> litter =
        Named.of(
            "a changed, interrupted thread",
            () -> {
              ThreadTraits.spoil();
              Thread.currentThread().interrupt();
            });
    return Stream.concat(throwers(), Stream.of(litter))
        .flatMap(
            mischief -> Stream.of(CallSite.values()).map(site -> new Object[] {mischief, site}));
  }

  @ParameterizedTest(name = "{0} in {1}")
  @MethodSource("mischiefAtEveryCallSite")
  void theNextJobFindsTheSameWorkerUnchanged(Runnable mischief, CallSite site) {
    AtomicBoolean happened = new AtomicBoolean();
    Runnable act =
        () -> {
          happened.set(true);
          mischief.run();
        };
    Job marked = new Failing();
    Queue queue =
        fixture.queue(
            builder ->
                builder
                    .aroundRun(
                        (job, next) -> {
                          if (site == CallSite.INTERCEPTOR && job.equals(marked)) {
                            act.run();
                          }
                          next.run();
                        })
                    .errorHandler(
                        failure -> {
                          if (site == CallSite.ERROR_HANDLER) {
                            act.run();
                          }
                        }),
            "workers=1");
    List<ThreadTraits> traits = new CopyOnWriteArrayList<>();
    Job look = () -> traits.add(ThreadTraits.now());

    queue.push(look);
    BlockingJob worker = fixture.occupy(queue);
    switch (site) {
      case JOB -> queue.push(act::run);
      case JOB_IN_A_LIST -> queue.pushAll(List.of(act::run, look));
      case SUBMITTED_WORK -> assertThat(queue.submit(Executors.callable(act))).isNotDone();
      case EXECUTOR_TASK -> queue.asExecutor().execute(act);
      case FUTURE_CALLBACK -> assertThat(queue.submit(() -> 1).thenRun(act)).isNotDone();
      case INTERCEPTOR, ERROR_HANDLER -> queue.push(marked);
    }
    queue.push(look);
    worker.release();
    Background.start(queue::close).finish();

    assertThat(happened).isTrue();
    assertThat(traits).hasSizeGreaterThan(1).containsOnly(traits.get(0));
  }

  @ParameterizedTest
  @MethodSource("throwers")
  void whateverAJobThrowsIsRecordedAndEveryWorkerIsStillThere(Runnable thrower) {
    Queue queue = fixture.queue("workers=3");
    queue.pushAll(Collections.<Job>nCopies(6, thrower::run));
    BlockingJob blocker = fixture.blockingJob();
    queue.pushAll(Collections.nCopies(3, blocker));
    blocker.awaitStarts(3);
    assertThat(fixture.failures).extracting(JobFailure::next).hasSize(6).containsOnly(Next.DEAD);
  }

  @ParameterizedTest
  @MethodSource("throwers")
  void whateverAJobThrowsIsSaidSomewhereWithoutAHandler(Runnable thrower) {
    Queue queue = fixture.plainQueue();
    queue.push(thrower::run);
    queue.close();
    assertThat(output.lines() + output.stderr()).containsOnlyOnce("failed on attempt 1");
  }

  @Test
  void aJobThatCannotBePrintedIsNamedByItsClass() {
    Queue queue = fixture.plainQueue();
    queue.push(new Nameless());
    queue.close();
    assertThat(output.onlyError()).contains(Nameless.class.getName());
  }

  @Test
  void whenTheHandlerThrowsBothErrorsAreLogged() {
    Queue queue =
        fixture.queue(
            builder ->
                builder.errorHandler(
                    failure -> new Failing(new IOException("pager is off")).run()));
    queue.push(new Failing());
    queue.close();
    assertThat(output.errors())
        .extracting(event -> event.getThrowableProxy().getMessage())
        .containsExactlyInAnyOrder("pager is off", "out of stamps");
  }

  @Test
  void aJobsInterruptDoesNotReachTheErrorHandler() {
    List<Boolean> interrupted = new CopyOnWriteArrayList<>();
    Queue queue =
        fixture.queue(
            builder -> builder.errorHandler(failure -> interrupted.add(Thread.interrupted())),
            "workers=1");
    Runnable task =
        () -> {
          Thread.currentThread().interrupt();
          new Failing().run();
        };
    BlockingJob worker = fixture.occupy(queue);
    queue.push(task::run);
    queue.asExecutor().execute(task);
    worker.release();
    queue.close();
    assertThat(interrupted).containsExactly(false, false);
  }

  @Test
  void aStrayInterruptDoesNotEndAnIdleWorker() {
    Queue queue = fixture.queue("workers=1");
    ThreadTraits before = result(queue.submit(ThreadTraits::now));
    until(() -> before.thread().getState() == Thread.State.WAITING);
    before.thread().interrupt();
    assertThat(result(queue.submit(ThreadTraits::now))).isEqualTo(before);
  }

  @Test
  void aThreadStartedForAJobsWorkInheritsNothingFromThatJob() {
    InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
    Queue queue = fixture.queue("workers=1");
    Callable<List<Object>> look =
        () ->
            Arrays.asList(tenant.get(), ThreadTraits.now().priority(), ThreadTraits.now().loader());
    List<Object> clean = result(queue.submit(look));
    assertThat(
            result(
                queue.submit(
                    () -> {
                      tenant.set("acme");
                      ThreadTraits.spoil();
                      return queue.submit(look).get();
                    })))
        .isEqualTo(clean);
  }
}
