package dev.siding.tests;

import static dev.siding.tests.Waiting.errorOf;
import static dev.siding.tests.Waiting.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.RunInterceptor;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;

/** What application code can count on, whichever backend the settings choose. */
@ParameterizedClass
@ValueSource(strings = {"backend=inline", "backend=threaded"})
class EveryBackendTest {
  @RegisterExtension final QueueFixture fixture = new QueueFixture();
  @Parameter String backend;
  private final RunRecorder recorder = new RunRecorder();
  private final List<String> seen = new CopyOnWriteArrayList<>();

  interface Mailer {
    void send(String address);
  }

  private Queue queue(UnaryOperator<Queues.Builder> extras) {
    return fixture.queue(extras, backend, "workers=1");
  }

  private Queue queue() {
    return queue(builder -> builder);
  }

  @Test
  void jobsRunOnceEachInPushOrder() {
    Queue queue = queue();
    List<Job> jobs = recorder.jobs(3000);
    jobs.subList(0, 100).forEach(queue::push);
    queue.pushAll(List.of());
    queue.pushAll(jobs.subList(100, 2900));
    jobs.subList(2900, 3000).forEach(queue::push);
    queue.close();
    assertThat(recorder.ran()).isEqualTo(RunRecorder.upTo(3000));
  }

  @Test
  void nullIsRefusedAtThePush() {
    Queue queue = queue();
    assertThatThrownBy(() -> queue.push(null)).hasMessageContaining("null");
    assertThatThrownBy(() -> queue.pushAll(Collections.singletonList(null)))
        .hasMessageContaining("null");
    assertThatThrownBy(() -> queue.submit(null)).isInstanceOf(NullPointerException.class);
  }

  @Test
  void aJobReachesTheQueuesServices() {
    Mailer mailer = mock(Mailer.class);
    Queue queue = queue(builder -> builder.service(Mailer.class, mailer));
    queue.push(() -> JobContext.current().service(Mailer.class).send("ada@example.com"));
    queue.close();
    verify(mailer).send("ada@example.com");
  }

  @Test
  void aMissingServiceIsNamedWithTheFix() {
    assertThat(errorOf(queue().submit(() -> JobContext.current().service(Mailer.class))))
        .hasMessageContainingAll(Mailer.class.getName(), "service(Mailer.class");
  }

  @Test
  void eachJobHasItsOwnIdAndStartsAtAttemptOne() {
    Queue queue = queue();
    Job job =
        () -> seen.add(JobContext.current().id() + " attempt " + JobContext.current().attempt());
    queue.push(job);
    queue.pushAll(List.of(job, job));
    queue.push(job);
    queue.close();
    assertThat(seen)
        .hasSize(4)
        .doesNotHaveDuplicates()
        .allMatch(line -> line.endsWith(" attempt 1"));
  }

  @Test
  void aJobPushesMoreThroughItsContextAndKeepsThatContext() {
    Queue queue = queue();
    queue.push(
        () -> {
          seen.add(JobContext.current().id());
          JobContext.current().queue().push(recorder.job(1));
          seen.add(JobContext.current().id());
        });
    queue.close();
    assertThat(recorder.ran()).containsExactly(1);
    assertThat(seen).hasSize(2).containsOnly(seen.get(0));
  }

  @Test
  void thereIsNoContextOutsideAJob() {
    queue().push(() -> {});
    assertThatThrownBy(JobContext::current).hasMessageContaining("No job is running");
  }

  @Test
  void theFirstInterceptorAddedIsOutermost() {
    Queue queue = queue(builder -> builder.aroundRun(noteRun("a")).aroundRun(noteRun("b")));
    queue.push(() -> seen.add("job"));
    queue.close();
    assertThat(seen).containsExactly("before a", "before b", "job", "after b", "after a");
  }

  private RunInterceptor noteRun(String name) {
    return (job, next) -> {
      seen.add("before " + name);
      next.run();
      seen.add("after " + name);
    };
  }

  @Test
  void pushInterceptorsPassMetaInOrderToEveryKindOfPush() {
    AtomicInteger pushes = new AtomicInteger();
    Queue queue =
        queue(
            builder ->
                builder
                    .aroundPush(
                        (job, options, next) ->
                            next.accept(options.meta("trace", "t" + pushes.incrementAndGet())))
                    .aroundPush(
                        (job, options, next) ->
                            next.accept(options.meta("trace", options.meta().get("trace") + "!")))
                    .aroundRun(
                        (job, next) -> {
                          seen.add(JobContext.current().meta("trace").orElseThrow());
                          next.run();
                        }));
    queue.push(() -> {});
    queue.pushAll(recorder.jobs(2));
    result(queue.submit(() -> 1));
    assertThat(seen).containsExactly("t1!", "t2!", "t3!", "t4!");
  }

  @Test
  void aPushInterceptorRefusesAJobByThrowing() {
    Failing refusal = new Failing();
    Queue queue = queue(builder -> builder.aroundPush((job, options, next) -> refusal.run()));
    assertThatThrownBy(() -> queue.push(recorder.job(1))).isSameAs(refusal.error());
    queue.close();
    assertThat(recorder.ran()).isEmpty();
  }

  @Test
  void aPushInterceptorCannotLoseAJobInSilence() {
    Queue queue = queue(builder -> builder.aroundPush((job, options, next) -> {}));
    assertThatThrownBy(() -> queue.push(() -> {}))
        .isInstanceOf(PushException.class)
        .hasMessageContaining("must call next");
  }

  @Test
  void aPushInterceptorCannotRunAJobTwice() {
    Queue queue =
        queue(
            builder ->
                builder.aroundPush(
                    (job, options, next) -> List.of(options, options).forEach(next)));
    assertThatThrownBy(() -> queue.push(recorder.job(1))).hasMessageContaining("twice");
    queue.close();
    assertThat(recorder.ran()).containsExactly(1);
  }

  @Test
  void theMdcTravelsToTheJobAndNeverOnToTheNext() {
    Queue queue = queue();
    Job job =
        () -> {
          seen.add(String.valueOf(MDC.get("requestId")));
          MDC.put("requestId", "left behind");
        };
    MDC.put("requestId", "one");
    queue.push(job);
    MDC.put("requestId", "list");
    queue.pushAll(List.of(job, job));
    assertThat(result(queue.submit(() -> MDC.get("requestId")))).isEqualTo("list");
    MDC.clear();
    queue.push(job);
    queue.close();
    assertThat(seen).containsExactly("one", "list", "list", "null");
    assertThat(MDC.get("requestId")).isNull();
  }

  @Test
  void submittedWorkGivesItsResultOrItsExceptionToTheFutureAlone() {
    Queue queue = queue();
    IOException error = new IOException("no route");
    assertThat(result(queue.submit(() -> 42))).isEqualTo(42);
    assertThat(queue.submit(() -> null)).succeedsWithin(Duration.ofSeconds(30)).isNull();
    assertThat(
            errorOf(
                queue.submit(
                    () -> {
                      throw error;
                    })))
        .isSameAs(error);
    queue.close();
    assertThat(fixture.failures).isEmpty();
  }

  @Test
  void anExecutorRunsTasksAndReportsTheirFailures() {
    Queue queue = queue();
    Failing failing = new Failing();
    assertThat(
            result(
                CompletableFuture.supplyAsync(
                    () -> JobContext.current().queue(), queue.asExecutor())))
        .isSameAs(queue);
    queue.asExecutor().execute(failing::run);
    queue.close();
    assertThat(fixture.onlyFailure().error()).isSameAs(failing.error());
  }

  @Test
  void aClosedQueueRefusesEveryKindOfPush() {
    Queue queue = queue();
    queue.close();
    queue.close();
    assertThatThrownBy(() -> queue.push(recorder.job(1)))
        .isInstanceOf(PushException.class)
        .hasMessageContaining("closed");
    assertThatThrownBy(() -> queue.pushAll(recorder.jobs(2))).isInstanceOf(PushException.class);
    assertThatThrownBy(() -> queue.submit(() -> 1)).isInstanceOf(PushException.class);
    assertThatThrownBy(() -> queue.asExecutor().execute(() -> {}))
        .isInstanceOf(RejectedExecutionException.class);
    assertThat(recorder.ran()).isEmpty();
  }

  @Test
  void awaitCloseBlocksUntilTheQueueHasClosed() {
    Queue queue = queue();
    Background main = Background.blockedIn(queue::awaitClose);
    queue.close();
    main.finish();
  }

  @Test
  void awaitCloseCanBeInterrupted() {
    Background main = Background.blockedIn(queue()::awaitClose);
    main.thread().interrupt();
    assertThat(main.error())
        .isInstanceOf(QueueException.class)
        .hasCauseInstanceOf(InterruptedException.class);
  }

  @Test
  void theBacklogIsEmptyOnceEveryJobHasRun() {
    Queue queue = queue();
    queue.push(() -> {});
    queue.close();

    assertThat(queue.admin().backlog().groups()).isEmpty();
  }
}
