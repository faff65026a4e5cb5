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
final class Trial implements AutoCloseable {
  static final JobOptions PLAIN = JobOptions.defaults();

  /** A wait that a case sits through. */
  static final Duration SHORT = Duration.ofMillis(100);

  /** A wait that no case outlasts. */
  static final Duration LONG = Duration.ofHours(1);

  static final JobOptions LATER = PLAIN.delay(LONG);
  static final JobOptions ONCE = PLAIN.maxAttempts(1);

  /** The named queue of {@link #pushHeld}. */
  private static final String HELD = "held";

  static final Duration PATIENCE = Duration.ofSeconds(20);
  static final Executor NEW_THREAD = task -> new Thread(task).start();

  private static final Duration STEP = Duration.ofMillis(2);

  /** A backend's clock and this JVM's are read at different moments, and rounded differently. */
  private static final Duration CLOCK_SLACK = Duration.ofMillis(20);

  final QueueContract contract;

  /** A case may add to these two before it first uses the queue. */
  final Queues.Builder builder = Queues.builder();

  final Properties settings = new Properties();

  final List<Script> scripts = new CopyOnWriteArrayList<>();
  final List<JobFailure> failures = new CopyOnWriteArrayList<>();

  /** The names of the scripts that have run, in order. */
  final List<String> order = new CopyOnWriteArrayList<>();

  private volatile @Nullable Queue opened;
  private volatile boolean closed;

  Trial(QueueContract contract) {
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

  Script script(String name) {
    Script script = new Script(this, name);
    scripts.add(script);
    return script;
  }

  List<Script> scripts(int count) {
    return IntStream.range(0, count).mapToObj(index -> script("job " + index)).toList();
  }

  @CanIgnoreReturnValue
  JobHandle push(String name, JobOptions options) {
    return push(script(name), options);
  }

  /** An inline queue throws a job's failure in place of its handle, so that is looked up. */
  @CanIgnoreReturnValue
  JobHandle push(Script script, JobOptions options) {
    try {
      return queue().push(script.job, options);
    } catch (RuntimeException | Error thrown) {
      if (!(queue() instanceof InlineQueue) || script.runs() == 0) {
        throw thrown;
      }
      return Pages.all(admin(), JobFilter.in(JobState.DEAD)).stream()
          .filter(script::isShownBy)
          .flatMap(info -> queue().find(info.id()).stream())
          .findAny()
          .orElseThrow(
              () -> new AssertionError("The push threw, but its job is not dead.", thrown));
    }
  }

  /** Pushes a job, and waits for it to end in this state. */
  @CanIgnoreReturnValue
  JobHandle pushUntil(JobState state, Script script, JobOptions options) {
    JobHandle handle = push(script, options);
    awaitState(state, handle);
    return handle;
  }

  /** Pushes a job that takes its keys and keeps them, unstarted, until {@link #letGo}. */
  @CanIgnoreReturnValue
  JobHandle pushHeld(String name, JobOptions options) {
    admin().pause(HELD);
    return pushUntil(JobState.READY, script(name), options.queue(HELD));
  }

  void letGo() {
    admin().resume(HELD);
  }

  /** Runs a part of a case once for each way to push that the backend has. */
  void inEachWay(Consumer<Way> part) {
    for (Way way : Way.values()) {
      if (way != Way.ATOMICALLY || has(Feature.WORKFLOWS)) {
        order.clear();
        try {
          part.accept(way);
        } catch (AssertionError failed) {
          throw new AssertionError("Pushed by way of " + way + ": " + failed.getMessage(), failed);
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
    push(script("looker").doing(() -> seen.complete(look.call())), options);
    return await(seen);
  }

  /** Shows that the queue works, and gives a job that must not run its chance to. */
  void runAnother() {
    Script another = script("another");
    queue().push(another.job);
    awaitRuns(1, another);
  }

  Instant now() {
    return opened instanceof TestQueue manual ? manual.now() : Instant.now();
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
    Instant deadline = now().plus(PATIENCE);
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

  void awaitRuns(int runs, Script script) {
    eventually(() -> assertEquals(runs, script.runs(), "Runs of " + script.name));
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
      Thread.sleep(PATIENCE.toMillis());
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
      scripts.forEach(Script::forget);
    }
  }
}
