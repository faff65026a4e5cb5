package dev.siding.inline;

import com.google.common.base.Throwables;
import dev.siding.ErrorHandler;
import dev.siding.Job;
import dev.siding.JobContext;
import dev.siding.JobFailure;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.CurrentJob;
import dev.siding.internal.Failures;
import dev.siding.internal.Host;
import dev.siding.internal.Intake;
import dev.siding.internal.Once;
import dev.siding.internal.Setup;
import dev.siding.internal.Submission;
import dev.siding.internal.Text;
import dev.siding.internal.ThreadState;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Attempt;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Driver;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.OnlyAttempt;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.engine.Runner;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Store;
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
final class Stepper implements Driver, Store.Listener, Gathering.Doorway {
  final MemoryStore store;
  final Engine engine;
  final Intake intake;
  final Failures failures;
  final Host host;

  private final boolean atOnce;
  private final Agenda agenda = new Agenda(Crews.SINGLE);
  private final Map<Long, Claim> running = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();
  private final Once closed = new Once();

  /** {@code reported} picks the failures that go to the error handler or the log. */
  Stepper(
      Queue queue, Setup setup, Codec codec, LongSupplier clock, Predicate<JobFailure> reported) {
    atOnce = queue instanceof InlineQueue;
    failures = new Failures(setup.errorHandler());
    ErrorHandler filtered =
        failure -> {
          if (failure.next() == JobFailure.Next.STILL_RUNNING || reported.test(failure)) {
            failures.report(failure);
          }
        };

    host = setup.host();
    intake = new Intake(setup);
    store = new MemoryStore(clock, () -> 0, () -> {});
    engine = new Engine(store, codec, new Runner(queue, setup, new Failures(filtered)), this);
    engine.runner.lastAttempt = 1;
    store.listen(this);
  }

  /** Takes a push as far as a draft, and hands that to {@code sink}. */
  <T> T accept(Job job, JobOptions options, Function<Draft, T> sink) {
    return intake.accept(job, options, (same, chosen) -> sink.apply(draft(job, chosen)));
  }

  @Override
  public Draft draft(Job job, JobOptions options) {
    checkOpen();
    return new Draft(ids.incrementAndGet(), engine.encode(job, options));
  }

  @Override
  public void write(List<Draft> drafts) {
    store.runLocked(() -> engine.push(drafts));
  }

  /** Removes every job and key. */
  void clear() {
    store.runLocked(
        () -> {
          store.clear();
          engine.survey(agenda);
        });
  }

  @Override
  public boolean runsAtOnce() {
    return atOnce;
  }

  private void checkOpen() {
    JobContext outer = CurrentJob.slot().context;
    if (engine.runner.closing && (outer == null || outer.queue() != engine.runner.queue)) {
      throw Intake.closed();
    }
  }

  <T> CompletableFuture<T> submit(Callable<T> work) {
    checkOpen();
    Submission<T> submission = new Submission<>(work);
    intake.accept(
        submission,
        JobOptions.defaults(),
        (job, options) -> {
          submission.begin();
          Attempt attempt = new OnlyAttempt(engine.runner, ids.incrementAndGet(), job, options);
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
  Optional<Claim> next() {
    return store.locked(
        () -> {
          engine.promoteAllDue(agenda);
          while (agenda.hasReady(Crews.SHARED)) {
            List<Claim> claims =
                engine.exchange(List.of(), agenda.shares(Crews.SHARED, 1), 0, agenda);
            if (!claims.isEmpty()) {
              return Optional.of(hold(claims.get(0)));
            }
          }
          return Optional.empty();
        });
  }

  /** Stores a job and claims it out of turn, unless it is a duplicate or waits for other jobs. */
  Optional<Claim> seize(Draft draft) {
    return store.locked(
        () -> {
          write(List.of(draft));
          return engine.seize(draft.id(), agenda).map(this::hold);
        });
  }

  Claim hold(Claim claim) {
    running.put(claim.row.id(), claim);
    return claim;
  }

  /** Runs a claimed job, and leaves this thread as it was but for an interrupt. */
  Outcome run(Claim claim) {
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

  void finish(Claim claim) {
    store.runLocked(
        () -> {
          engine.exchange(List.of(claim), Map.of(), 0, agenda);
          agenda.released(claim.row.queue());
          running.remove(claim.row.id());
        });
  }

  /** Throws what the job threw: as it is if unchecked, else wrapped. */
  void rethrowFailure(Claim claim) {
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
    return store.locked(agenda::nextDue);
  }

  void close() {
    closed.run(() -> engine.runner.closing = true);
    failures.flush();
  }

  void awaitClose() {
    closed.await();
  }

  @Override
  public void stopCancelled(Row row) {
    Claim claim = store.locked(() -> running.get(row.id()));
    if (claim != null) {
      claim.cancelIfHolds(row);
    }
  }

  @Override
  public void heard(String queue, long due) {
    agenda.heard(queue, due);
  }

  @Override
  public void heardOfChange() {
    engine.survey(agenda);
  }
}
