package dev.siding.inline;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobFailure;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.QueueAdmin;
import dev.siding.QueueException;
import dev.siding.admin.JobFilter;
import dev.siding.internal.admin.EngineAdmin;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.ClaimedJob;
import dev.siding.internal.lifecycle.BackendPolicy;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.memory.MonotonicClock;
import dev.siding.internal.support.Refusal;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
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
    this(BackendContext.plain(null));
  }

  InlineQueue(BackendContext context) {
    stepper =
        new Stepper(
            this,
            BackendPolicy.INLINE,
            context,
            Codec.IN_MEMORY,
            new MonotonicClock(SystemClock::now)::now,
            failure -> failure.next() == JobFailure.Next.NOT_RUN);
  }

  /** Offers an object to jobs, through {@link dev.siding.JobContext#service}. */
  @CanIgnoreReturnValue
  public <T> InlineQueue service(Class<T> type, T service) {
    stepper.config.services.put(type, service);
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
    return stepper
        .enqueuer
        .writingWith(one -> onceCommitted(one, () -> runFrom(stepper.insertAndClaim(one.get(0)))))
        .push(job, options);
  }

  /**
   * Runs a job and, unless inside another, all that are ready after it. Then throws the first
   * failure.
   */
  private void runAll(Optional<ClaimedJob> first, boolean outermost) {
    ClaimedJob failed = null;
    for (Optional<ClaimedJob> next = first.or(() -> following(outermost));
        next.isPresent();
        next = following(outermost)) {
      ClaimedJob ended = run(next.get());
      failed = failed == null && ended.outcome() instanceof Outcome.Failed ? ended : failed;
    }
    if (failed != null) {
      stepper.rethrowFailure(failed);
    }
  }

  private Optional<ClaimedJob> following(boolean outermost) {
    return outermost ? stepper.next() : Optional.empty();
  }

  private void runReady() {
    runFrom(Optional.empty());
  }

  private void runFrom(Optional<ClaimedJob> first) {
    int[] depth = DEPTH.get();
    try {
      runAll(first, ++depth[0] == 1);
    } finally {
      depth[0]--;
    }
  }

  @Override
  void accept(List<NewJob> newJobs) {
    onceCommitted(
        newJobs,
        () -> {
          stepper.insert(newJobs);
          runReady();
        });
  }

  private void onceCommitted(List<NewJob> newJobs, Runnable work) {
    stepper.host.onceCommitted(work, why -> stepper.pushWriter.reportNotRun(newJobs, why));
  }

  private ClaimedJob run(ClaimedJob first) {
    ClaimedJob claim = first;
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
      claim = stepper.track(claim.again());
    }
    stepper.finish(claim);
    return claim;
  }

  /** A retried job runs at once, and a pause is refused. */
  @Override
  public QueueAdmin admin() {
    return new EngineAdmin(stepper.admin) {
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
