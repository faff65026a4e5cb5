package dev.siding.test;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.inline.InlineQueue;
import dev.siding.inline.TestQueue;
import dev.siding.internal.support.SystemClock;
import dev.siding.test.QueueContract.Feature;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One case's queue, jobs and clock. It hides whether time passes by hand or by itself. */
final class Scenario implements AutoCloseable {
  static final JobOptions PLAIN = JobOptions.defaults();

  /** A wait that a case sits through. */
  static final Duration SHORT = Duration.ofMillis(100);

  /** A wait that no case outlasts. */
  static final Duration LONG = Duration.ofHours(1);

  static final JobOptions LATER = PLAIN.delay(LONG);
  static final JobOptions ONCE = PLAIN.maxAttempts(1);

  /** The named queue of {@link #pushPaused}. */
  private static final String PAUSED_QUEUE = "held";

  static final Duration MAX_WAIT = Duration.ofSeconds(20);
  static final Executor NEW_THREAD = task -> new Thread(task).start();

  private static final Duration STEP = Duration.ofMillis(2);

  /** A backend's clock and this JVM's are read at different moments, and rounded differently. */
  private static final Duration CLOCK_SLACK = Duration.ofMillis(20);

  final QueueContract contract;

  /** A case may add to these two before it first uses the queue. */
  final Queues.Builder builder = Queues.builder();

  final Properties settings = new Properties();

  final List<ScriptedJob> jobs = new CopyOnWriteArrayList<>();
  final List<JobFailure> failures = new CopyOnWriteArrayList<>();

  /** The names of the jobs that have run, in order. */
  final List<String> order = new CopyOnWriteArrayList<>();

  private volatile @Nullable Queue opened;
  private volatile boolean closed;

  Scenario(QueueContract contract) {
    this.contract = contract;
    // With one worker, the order of runs is the order of the queue.
    settings.setProperty("siding.workers", "1");
    if (has(Feature.CONTEXT)) {
      builder.errorHandler(failures::add);
    }
  }

  boolean has(Feature feature) {
    return contract.features().contains(feature);
  }

  /** A store is out of reach once its queue has closed. */
  boolean canBeAudited() {
    return has(Feature.ADMIN)
        && (!closed || !contract.keepsWaitingJobs() || opened instanceof TestQueue);
  }

  synchronized Queue queue() {
    Queue queue = opened;
    if (queue == null) {
      queue = contract.open(builder, settings);
      if (queue instanceof TestQueue manual) {
        manual.retryFailures();
      }
      opened = queue;
    }
    return queue;
  }

  QueueAdmin admin() {
    return queue().admin();
  }

  ScriptedJob newJob(String name) {
    ScriptedJob job = new ScriptedJob(this, name);
    jobs.add(job);
    return job;
  }

  List<ScriptedJob> newJobs(int count) {
    return IntStream.range(0, count).mapToObj(index -> newJob("job " + index)).toList();
  }

  @CanIgnoreReturnValue
  JobHandle push(String name, JobOptions options) {
    return push(newJob(name), options);
  }

  /** An inline queue throws a job's failure in place of its handle, so that is looked up. */
  @CanIgnoreReturnValue
  JobHandle push(ScriptedJob job, JobOptions options) {
    try {
      return queue().push(job.probe, options);
    } catch (RuntimeException | Error thrown) {
      if (!(queue() instanceof InlineQueue) || job.runs() == 0) {
        throw thrown;
      }
      return Pages.all(admin(), JobFilter.in(JobState.DEAD)).stream()
          .filter(job::isShownBy)
          .flatMap(info -> queue().find(info.id()).stream())
          .findAny()
          .orElseThrow(
              () -> new AssertionError("The push threw, but its job is not dead.", thrown));
    }
  }

  /** Pushes a job, and waits for it to end in this state. */
  @CanIgnoreReturnValue
  JobHandle pushUntil(JobState state, ScriptedJob job, JobOptions options) {
    JobHandle handle = push(job, options);
    awaitState(state, handle);
    return handle;
  }

  /** Pushes a job that takes its keys and keeps them, unstarted, until {@link #resumePaused}. */
  @CanIgnoreReturnValue
  JobHandle pushPaused(String name, JobOptions options) {
    admin().pause(PAUSED_QUEUE);
    return pushUntil(JobState.READY, newJob(name), options.queue(PAUSED_QUEUE));
  }

  void resumePaused() {
    admin().resume(PAUSED_QUEUE);
  }

  /** Runs a part of a case once for each push style that the backend has. */
  void inEachPushStyle(Consumer<PushStyle> part) {
    for (PushStyle style : PushStyle.values()) {
      if (style != PushStyle.ATOMICALLY || has(Feature.WORKFLOWS)) {
        order.clear();
        try {
          part.accept(style);
        } catch (AssertionError failed) {
          throw new AssertionError("Pushed with " + style + ": " + failed.getMessage(), failed);
        }
      }
    }
  }

  /**
   * Hands over a view of the queue in a transaction, and commits. With no database, the queue
   * itself.
   */
  void inTransaction(Consumer<Queue> pushes) {
    Queue queue = queue();
    try (Connection connection = contract.connect(settings).orElse(null)) {
      if (connection == null) {
        pushes.accept(queue);
      } else {
        connection.setAutoCommit(false);
        pushes.accept(queue.within(connection));
        connection.commit();
      }
    } catch (SQLException e) {
      throw new AssertionError("The transaction failed.", e);
    }
  }

  void awaitWhy(JobHandle handle, String... parts) {
    eventually(
        () -> {
          String why = admin().why(handle.id());
          assertTrue(
              Stream.of(parts).allMatch(why::contains),
              () -> "Expected " + List.of(parts) + " in: " + why);
        });
  }

  /** Pushes a job that works something out while it runs, and returns that. */
  <T> T seenByAJob(JobOptions options, Callable<T> look) {
    CompletableFuture<T> seen = new CompletableFuture<>();
    push(newJob("looker").doing(() -> seen.complete(look.call())), options);
    return await(seen);
  }

  /** Shows that the queue works, and gives a job that must not run its chance to. */
  void runAnother() {
    ScriptedJob another = newJob("another");
    queue().push(another.probe);
    awaitRuns(1, another);
  }

  Instant now() {
    return opened instanceof TestQueue manual ? manual.now() : SystemClock.now();
  }

  void assertNotBefore(Instant due, Instant actual) {
    Instant earliest = opened instanceof TestQueue ? due : due.minus(CLOCK_SLACK);
    assertFalse(actual.isBefore(earliest), () -> actual + " is before " + due + ".");
  }

  void assertAbout(Instant expected, Instant actual) {
    assertNotBefore(expected, actual);
    assertNotBefore(actual, expected.plusSeconds(1));
  }

  /** Lets time pass until the assertions hold. */
  void eventually(Runnable assertions) {
    Instant deadline = now().plus(MAX_WAIT);
    while (true) {
      try {
        assertions.run();
        return;
      } catch (AssertionError notYet) {
        if (now().isAfter(deadline)) {
          throw notYet;
        }
      }
      if (queue() instanceof TestQueue manual) {
        manual.advance(STEP);
      } else {
        Uninterruptibles.sleepUninterruptibly(STEP);
      }
    }
  }

  void awaitState(JobState state, JobHandle handle) {
    eventually(() -> assertEquals(state, handle.state(), () -> handle.info().toString()));
  }

  void awaitRuns(int runs, ScriptedJob job) {
    eventually(() -> assertEquals(runs, job.runs(), "Runs of " + job.name));
  }

  void awaitOrder(String... names) {
    eventually(() -> assertTrue(order.size() >= names.length, () -> "Only these ran: " + order));
    assertEquals(List.of(names), order);
  }

  @CanIgnoreReturnValue
  <T> T await(CompletableFuture<T> future) {
    eventually(() -> assertTrue(future.isDone(), "A result never came."));
    return future.join();
  }

  /** For a job that is to be stopped. Returns whether it was interrupted. */
  static boolean waitForInterrupt() {
    try {
      Thread.sleep(MAX_WAIT.toMillis());
      return false;
    } catch (InterruptedException expected) {
      return true;
    }
  }

  void closeQueue() {
    closed = true;
    queue().close();
  }

  @Override
  public void close() {
    try {
      if (opened != null) {
        closeQueue();
      }
    } finally {
      jobs.forEach(ScriptedJob::forget);
    }
  }
}
