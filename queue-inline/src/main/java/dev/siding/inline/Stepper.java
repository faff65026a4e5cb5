package dev.siding.inline;

import com.google.common.base.Throwables;
import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.bootstrap.Once;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.support.CurrentJob;
import dev.siding.internal.support.FailureReporter;
import dev.siding.internal.support.Submission;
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
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** The engine and a memory store, turned one job at a time on the caller's thread. */
final class Stepper implements DispatcherHooks, Store.Listener, AtomicPush.Doorway {
  final MemoryStore store;
  final Engine engine;
  final PushInterceptors interceptors;
  final FailureReporter failures;
  final HostIntegration host;

  private final boolean atOnce;
  private final ReadyQueues readyQueues = new ReadyQueues(WorkerGroups.SINGLE);
  private final Map<Long, ClaimedJob> running = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();
  private final Once closed = new Once();

  /** {@code reported} picks the failures that go to the error handler or the log. */
  Stepper(
      Queue queue,
      BackendContext context,
      Codec codec,
      LongSupplier clock,
      Predicate<JobFailure> reported) {
    atOnce = queue instanceof InlineQueue;
    failures = new FailureReporter(context.errorHandler());
    ErrorHandler filtered =
        failure -> {
          if (failure.next() == JobFailure.Next.STILL_RUNNING || reported.test(failure)) {
            failures.report(failure);
          }
        };

    host = context.host();
    interceptors = new PushInterceptors(context);
    store = new MemoryStore(clock, () -> 0, () -> {});
    engine =
        new Engine(
            store, codec, new ExecutionConfig(queue, context, new FailureReporter(filtered)), this);
    engine.config.lastAttempt = 1;
    store.listen(this);
  }

  /** Takes a push as far as a draft, and hands that to {@code sink}. */
  <T> T accept(Job job, JobOptions options, Function<NewJob, T> sink) {
    return interceptors.accept(job, options, (same, chosen) -> sink.apply(draft(job, chosen)));
  }

  @Override
  public NewJob draft(Job job, JobOptions options) {
    checkOpen();
    return new NewJob(ids.incrementAndGet(), engine.encode(job, options));
  }

  @Override
  public void write(List<NewJob> newJobs) {
    store.runLocked(() -> engine.push(newJobs));
  }

  /** Removes every job and key. */
  void clear() {
    store.runLocked(
        () -> {
          store.clear();
          engine.survey(readyQueues);
        });
  }

  @Override
  public boolean runsAtOnce() {
    return atOnce;
  }

  private void checkOpen() {
    JobContext outer = CurrentJob.slot().context;
    if (engine.config.closing && (outer == null || outer.queue() != engine.config.queue)) {
      throw PushInterceptors.closed();
    }
  }

  <T> CompletableFuture<T> submit(Callable<T> work) {
    checkOpen();
    Submission<T> submission = new Submission<>(work);
    interceptors.accept(
        submission,
        JobOptions.defaults(),
        (job, options) -> {
          submission.begin();
          Attempt attempt = new SingleAttempt(engine.config, ids.incrementAndGet(), job, options);
          ThreadState caller = new ThreadState();
          Throwable error = attempt.call();
          caller.restore();
          keepInterrupt(error);
          submission.end(error);
          return job;
        });
    return submission;
  }

  /** Claims the job whose turn it is, among all that are due. */
  Optional<ClaimedJob> next() {
    return store.locked(
        () -> {
          engine.promoteAllDue(readyQueues);
          while (readyQueues.hasReady(WorkerGroups.SHARED)) {
            List<ClaimedJob> claims =
                engine.completeAndClaim(
                    List.of(), readyQueues.shares(WorkerGroups.SHARED, 1), 0, readyQueues);
            if (!claims.isEmpty()) {
              return Optional.of(hold(claims.get(0)));
            }
          }
          return Optional.empty();
        });
  }

  /** Stores a job and claims it out of turn, unless it is a duplicate or waits for other jobs. */
  Optional<ClaimedJob> seize(NewJob newJob) {
    return store.locked(
        () -> {
          write(List.of(newJob));
          return engine.seize(newJob.id(), readyQueues).map(this::hold);
        });
  }

  ClaimedJob hold(ClaimedJob claim) {
    running.put(claim.row.id(), claim);
    return claim;
  }

  /** Runs a claimed job, and leaves this thread as it was but for an interrupt. */
  Outcome run(ClaimedJob claim) {
    ThreadState caller = new ThreadState();
    // As on a worker, the job sees only what its push kept.
    MDC.clear();
    try {
      return claim.run(engine, attempt -> {});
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
          engine.completeAndClaim(List.of(claim), Map.of(), 0, readyQueues);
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
              + Text.describe(engine.decode(claim.row.spec()))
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
    engine.survey(readyQueues);
  }
}
