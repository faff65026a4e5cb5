package dev.siding.inline;

import com.google.common.base.Throwables;
import dev.siding.ErrorHandler;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.QueueException;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.admin.EngineAdmin;
import dev.siding.internal.bootstrap.Once;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.dispatch.DueJobPromoter;
import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.enqueue.PushTarget;
import dev.siding.internal.enqueue.PushWriter;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.JobExecutor;
import dev.siding.internal.execution.OutcomeWriter;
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
  final ExecutionConfig config;
  private final JobClaimer claimer;
  private final DueJobPromoter promoter;
  private final OutcomeWriter outcomes;
  private final JobExecutor executor;
  final PushWriter pushWriter;
  final EngineAdmin admin;
  private final PushInterceptors interceptors;
  final Enqueuer enqueuer;
  final Codec codec;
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
    config = new ExecutionConfig(queue, context, new FailureReporter(filtered));
    engine = Engine.inMemory(store, codec, policy, context, config, WorkerAllocation.SINGLE, this);
    this.codec = codec;
    this.claimer = engine.claimer;
    this.promoter = engine.promoter;
    this.outcomes = engine.outcomes;
    this.executor = engine.executor;
    this.pushWriter = engine.pushWriter;
    this.admin = engine.admin;
    this.interceptors = engine.interceptors;

    readyQueues = engine.readyQueues;
    enqueuer = engine.enqueuer(this);
    config.retries.setDisabled(true);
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
    store.runLocked(() -> pushWriter.write(jobs));
  }

  /** Removes every job and key. */
  void clear() {
    store.runLocked(
        () -> {
          store.clear();
          claimer.refresh();
        });
  }

  /** It is never closed to its own jobs, since a test may still drain them. */
  private void checkOpen() {
    Closing.checkPush(config.closing, false, config.queue::equals);
  }

  <T> CompletableFuture<T> submit(Callable<T> work) {
    checkOpen();
    Submission<T> submission = new Submission<>(work);
    interceptors.accept(
        submission,
        JobOptions.defaults(),
        (job, options) -> {
          submission.runOnce(
              () -> {
                ThreadState caller = new ThreadState();
                Throwable error =
                    new SingleAttempt(config, ids.incrementAndGet(), job, options).call();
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
          promoter.promoteAll();
          while (readyQueues.hasReady(WorkerAllocation.SHARED)) {
            List<ClaimedJob> claims =
                claimer.completeAndClaim(
                    List.of(), readyQueues.shares(WorkerAllocation.SHARED, 1), 0);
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
          return claimer.claimNow(newJob.id()).map(this::track);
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
      return executor.run(claim, attempt -> {});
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
          outcomes.write(List.of(claim));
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
              + Text.describe(codec.decode(claim.row.spec()))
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
    closed.run(() -> config.closing = true);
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
    claimer.refresh();
  }
}
