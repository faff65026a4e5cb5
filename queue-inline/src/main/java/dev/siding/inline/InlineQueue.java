package dev.siding.inline;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.admin.JobFilter;
import dev.siding.internal.Refusal;
import dev.siding.internal.Setup;
import dev.siding.internal.Text;
import dev.siding.internal.engine.Admin;
import dev.siding.internal.engine.Claim;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.NotRun;
import dev.siding.internal.engine.Outcome;
import dev.siding.internal.memory.SteadyClock;
import dev.siding.internal.store.Codec;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * Runs each job at once, on the caller's thread, whatever its options say it should wait for. A job
 * gets one attempt, and what it throws reaches the caller: as it is if unchecked, else as the cause
 * of a {@link dev.siding.QueueException}.
 */
public final class InlineQueue extends SteppedQueue {
  /** Low enough that the stack outlasts it. */
  private static final int DEEPEST = 200;

  private static final int MOST_SNOOZES = 10_000;
  private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

  private final Stepper stepper;

  public InlineQueue() {
    this(Setup.plain(null));
  }

  InlineQueue(Setup setup) {
    stepper =
        new Stepper(
            this,
            setup,
            Codec.IN_MEMORY,
            new SteadyClock(InstantSource.system())::now,
            failure -> false);
  }

  /** Offers an object to jobs, through {@link dev.siding.JobContext#service}. */
  @CanIgnoreReturnValue
  public <T> InlineQueue service(Class<T> type, T service) {
    stepper.engine.runner.services.put(type, service);
    return this;
  }

  @Override
  @CanIgnoreReturnValue
  public JobHandle push(Job job, JobOptions options) {
    if (DEPTH.get()[0] == DEEPEST) {
      throw new PushException(
          "Jobs have pushed jobs %d deep, most lately %s. An inline queue runs each inside its pusher, so a job that pushes itself never ends. Give it an end, or use a TestQueue."
              .formatted(DEEPEST, Text.describe(job)));
    }
    return stepper.accept(
        job,
        options,
        draft -> {
          onceCommitted(List.of(draft), () -> runFrom(stepper.seize(draft)));
          return stepper.engine.handle(draft);
        });
  }

  /**
   * Runs a job and, unless inside another, all that are ready after it. Then throws the first
   * failure.
   */
  private void runAll(Optional<Claim> first, boolean outermost) {
    Claim failed = null;
    for (Optional<Claim> next = first.or(() -> following(outermost));
        next.isPresent();
        next = following(outermost)) {
      Claim ended = run(next.get());
      failed = failed == null && ended.outcome() instanceof Outcome.Failed ? ended : failed;
    }
    if (failed != null) {
      stepper.rethrowFailure(failed);
    }
  }

  private Optional<Claim> following(boolean outermost) {
    return outermost ? stepper.next() : Optional.empty();
  }

  private void runReady() {
    runFrom(Optional.empty());
  }

  private void runFrom(Optional<Claim> first) {
    int[] depth = DEPTH.get();
    try {
      runAll(first, ++depth[0] == 1);
    } finally {
      depth[0]--;
    }
  }

  @Override
  void write(List<Draft> drafts) {
    onceCommitted(
        drafts,
        () -> {
          stepper.write(drafts);
          runReady();
        });
  }

  private void onceCommitted(List<Draft> drafts, Runnable work) {
    stepper.host.onceCommitted(
        work, why -> NotRun.report(drafts, why, stepper.engine, stepper.failures));
  }

  private Claim run(Claim first) {
    Claim claim = first;
    for (int snoozes = 0; stepper.run(claim) instanceof Outcome.Snoozed; snoozes++) {
      if (snoozes == MOST_SNOOZES) {
        claim.failWith(
            new QueueException(
                "The job has snoozed "
                    + MOST_SNOOZES
                    + " times, and an inline queue runs it again at once. Use a TestQueue, whose"
                    + " clock you can move."));
        break;
      }
      claim = stepper.hold(claim.again());
    }
    stepper.finish(claim);
    return claim;
  }

  /** A retried job runs at once, and a pause is refused. */
  @Override
  public QueueAdmin admin() {
    return new Admin(stepper.engine) {
      @Override
      public boolean retry(String id) {
        boolean retried = super.retry(id);
        runReady();
        return retried;
      }

      @Override
      public long retryAll(JobFilter filter, LongConsumer progress) {
        long retried = super.retryAll(filter, progress);
        runReady();
        return retried;
      }

      @Override
      public void pause(String queue) {
        throw Refusal.of(InlineQueue.this, "pause()");
      }
    };
  }

  @Override
  Stepper stepper() {
    return stepper;
  }
}
