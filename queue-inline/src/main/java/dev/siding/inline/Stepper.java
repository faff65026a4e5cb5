package dev.siding.inline;

import com.google.common.base.Throwables;
import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.bootstrap.Once;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.submit.Submission;
import dev.siding.internal.support.Closing;
import dev.siding.internal.support.FailureReporter;
import dev.siding.internal.support.Text;
import dev.siding.internal.support.ThreadState;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The engine and a memory store, run one job at a time on the caller's thread. */
final class Stepper implements DispatcherHooks, Store.Listener, PushTarget {
  final MemoryStore store;
  final Engine engine;
  final Enqueuer enqueuer;
  final FailureReporter failures;
  final HostIntegration host;

  private final Consumer<List<NewJob>> sink;
  private final ReadyQueues readyQueues;
  private final Map<Long, ClaimedJob> running = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();
  private final Once closed = new Once();

  /** {@code reported} picks the failures that go to the error handler or the log. */
  Stepper(
      SteppedQueue queue,
      BackendPolicy policy,
      BackendContext context,
      Codec codec,
      LongSupplier clock,
      Predicate<JobFailure> reported) {
    sink = queue::accept;
    failures = new FailureReporter(context.errorHandler());
    ErrorHandler filtered =
        failure -> {
          if (failure.next() == JobFailure.Next.STILL_RUNNING || reported.test(failure)) {
            failures.report(failure);
          }
        };

    host = context.host();

    store = new MemoryStore(clock, () -> 0, () -> {});
    ExecutionConfig config = new ExecutionConfig(queue, context, new FailureReporter(filtered));
    engine = Engine.inMemory(store, codec, policy, context, config, WorkerGroups.SINGLE, this);
    readyQueues = engine.readyQueues;
    enqueuer = engine.enqueuer(this);
    engine.config.retries.lastAttempt = 1;
    engine.repository.listen(this);
  }

  @Override
  public long nextId() {
    checkOpen();
    return ids.incrementAndGet();
  }

  @Override
  public void accept(List<NewJob> jobs) {
    sink.accept(jobs);
  }

  void insert(List<NewJob> jobs) {
    store.runLocked(() -> engine.pushWriter.write(jobs));
  }

  /** Removes every job and key. */
  void clear() {
    store.runLocked(
        () -> {
          store.clear();
          engine.claimer.refresh();
        });
  }

  /** It is never closed to its own jobs, since a test may still drain them. */
  private void checkOpen() {
    Closing.checkPush(engine.config.closing, false, engine.config.queue::equals);
  }

  <T> CompletableFuture<T> submit(Callable<T> work) {
    checkOpen();
    Submission<T> submission = new Submission<>(work);
    engine.interceptors.accept(
        submission,
        JobOptions.defaults(),
        (job, options) -> {
          submission.runOnce(
              () -> {
                ThreadState caller = new ThreadState();
                Throwable error =
                    new SingleAttempt(engine.config, ids.incrementAndGet(), job, options).call();
                caller.restore();
                keepInterrupt(error);
                return error;
              });
          return job;
        });
    return submission;
  }

  /** Claims the job whose turn it is, among all that are due. */
  Optional<ClaimedJob> next() {
    return store.locked(
        () -> {
          engine.promoter.promoteAll();
          while (readyQueues.hasReady(WorkerGroups.SHARED)) {
            List<ClaimedJob> claims =
                engine.claimer.completeAndClaim(
                    List.of(), readyQueues.shares(WorkerGroups.SHARED, 1), 0);
            if (!claims.isEmpty()) {
              return Optional.of(track(claims.get(0)));
            }
          }
          return Optional.empty();
        });
  }

  /** Stores a job and claims it out of turn, unless it is a duplicate or waits for other jobs. */
  Optional<ClaimedJob> insertAndClaim(NewJob newJob) {
    return store.locked(
        () -> {
          insert(List.of(newJob));
          return engine.claimer.claimNow(newJob.id()).map(this::track);
        });
  }

  ClaimedJob track(ClaimedJob claim) {
    running.put(claim.row.id(), claim);
    return claim;
  }

  /** Runs a claimed job, and leaves this thread as it was but for an interrupt. */
  Outcome run(ClaimedJob claim) {
    ThreadState caller = new ThreadState();
    // As on a worker, the job sees only what its push kept.
    MDC.clear();
    try {
      return engine.executor.run(claim, attempt -> {});
    } finally {
      caller.restore();
      if (claim.leftInterrupt()) {
        Thread.currentThread().interrupt();
      }
    }
  }

  void finish(ClaimedJob claim) {
    store.runLocked(
        () -> {
          engine.outcomes.write(List.of(claim));
          readyQueues.released(claim.row.queue());
          running.remove(claim.row.id());
        });
  }

  /** Throws what the job threw: as it is if unchecked, else wrapped. */
  void rethrowFailure(ClaimedJob claim) {
    if (claim.outcome() instanceof Outcome.Failed failed) {
      Throwable error = failed.thrown();
      keepInterrupt(error);
      Throwables.throwIfUnchecked(error);
      throw new QueueException(
          "The job "
              + claim.row.id()
              + ", "
              + Text.describe(engine.repository.codec.decode(claim.row.spec()))
              + ", threw "
              + Text.describe(error),
          error);
    }
  }

  private static void keepInterrupt(@Nullable Throwable error) {
    if (error instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
  }

  long nextDue() {
    return store.locked(readyQueues::nextDue);
  }

  void close() {
    closed.run(() -> engine.config.closing = true);
    failures.flush();
  }

  void awaitClose() {
    closed.await();
  }

  @Override
  public void stopCancelled(JobRow row) {
    ClaimedJob claim = store.locked(() -> running.get(row.id()));
    if (claim != null) {
      claim.cancelIfHolds(row);
    }
  }

  @Override
  public void onJobAvailable(String queue, long due) {
    readyQueues.onJobAvailable(queue, due);
  }

  @Override
  public void onChange() {
    engine.claimer.refresh();
  }
}
