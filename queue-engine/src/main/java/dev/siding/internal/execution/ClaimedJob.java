package dev.siding.internal.execution;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobFailure;
import dev.siding.QueueException;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A job that this process holds, from its claim until its outcome is written.
 *
 * <p>Interrupts are sent under this object's lock, and only until {@link #conclude} has taken that
 * lock. So an interrupt meant for one job never reaches the next.
 */
public final class ClaimedJob {
  private static final Duration GRACE = Duration.ofSeconds(1);

  /** Why a job is interrupted. */
  public enum Stop {
    CANCELLED,
    TIMED_OUT,
    /** It is to run again elsewhere, or already does. */
    TAKEN_BACK
  }

  public final JobRow row;

  /** How long it was held here before its turn came. */
  public long prefetchedNanos;

  private @Nullable Attempt attempt;
  private @Nullable Thread thread;
  private @Nullable Stop stop;
  private @Nullable TimeoutException timeout;
  private @Nullable Future<?> timer;
  private boolean over;
  private boolean leftInterrupt;
  private @Nullable Outcome outcome;

  private volatile int seenVersion;
  private volatile @Nullable SavedState saved;

  /** The job has written to its row in a transaction of its own, which may still be open. */
  public volatile boolean usedTransaction;

  /** A write of its outcome met a lock, which may be on its row. */
  public boolean metLock;

  /** Its outcome has yet to be written, because another transaction holds its row. */
  public boolean deferred;

  public ClaimedJob(JobRow row) {
    this.row = row;
    this.seenVersion = row.version();
  }

  /** For a job that is running already. */
  public ClaimedJob(JobRow row, Attempt attempt, Thread thread) {
    this.row = row;
    this.attempt = attempt;
    this.thread = thread;
  }

  /** Called on the job's thread before it runs. False if it has been stopped already. */
  synchronized boolean begin(Attempt next) {
    if (stop != null) {
      return false;
    }
    attempt = next;
    thread = Thread.currentThread();
    Optional<Duration> limit = row.options().timeout();
    if (limit.isPresent()) {
      timer = SharedTimer.after(limit.get(), () -> timeOut(limit.get()));
    }
    return true;
  }

  /** Called on the job's thread when the job has returned, with what it threw. */
  @CanIgnoreReturnValue
  public Outcome conclude(@Nullable Throwable error) {
    synchronized (this) {
      over = true;
      if (timer != null) {
        timer.cancel(false);
      }
      // The error handler runs next, and may block.
      leftInterrupt = Thread.interrupted() && stop == null;
    }
    // Even a normal return after an interrupt may have left the work half done.
    if (stop == null) {
      outcome = requireNonNull(attempt).conclude(error);
    } else if (stop == Stop.TIMED_OUT && !requireNonNull(attempt).cancelled) {
      if (error != null) {
        requireNonNull(timeout).initCause(error);
      }
      outcome = attempt.conclude(timeout);
    } else {
      outcome = stop == Stop.TAKEN_BACK ? Outcome.HANDED_BACK : Outcome.CANCELLED;
    }
    requireNonNull(attempt).tellListeners(outcome);
    return outcome;
  }

  /** Whether the thread was interrupted when the job returned, and not by this claim. */
  public boolean leftInterrupt() {
    return leftInterrupt;
  }

  public Outcome outcome() {
    return requireNonNull(outcome);
  }

  /** Sets or replaces the outcome, before it is written. */
  public void setOutcome(Outcome instead) {
    outcome = instead;
  }

  /** Fails an attempt that has returned, for a reason that is not the job's own. */
  public void failWith(Throwable error) {
    outcome = requireNonNull(attempt).conclude(error);
  }

  /** Null unless the job has saved something, or asked what it had. */
  public @Nullable SavedState saved() {
    return saved;
  }

  synchronized SavedState saved(StoreReader reader) {
    SavedState state = saved == null ? new SavedState(row, reader) : saved;
    saved = state;
    return state;
  }

  /** Whether the job got as far as running. */
  public synchronized boolean hasBegun() {
    return attempt != null;
  }

  /** Has the job handed back when it returns, with no interrupt. */
  synchronized void leave() {
    stop = stop == null ? Stop.TAKEN_BACK : stop;
  }

  /** The same claim, for running the job once more with what it has saved. */
  public ClaimedJob again() {
    ClaimedJob next = new ClaimedJob(row);
    next.saved = saved;
    return next;
  }

  public boolean isDeferred() {
    return deferred;
  }

  public boolean hasSeen(int version) {
    return version == seenVersion;
  }

  /** Acts on the row as it is now, which another process has changed or removed. */
  public void see(Optional<JobRow> current) {
    current.ifPresent(now -> seenVersion = now.version());
    if (current.isEmpty() || !current.get().isClaimedAs(row)) {
      stop(Stop.TAKEN_BACK);
    } else if (current.get().notes().has(Notes.Mark.CANCELLING)) {
      stop(Stop.CANCELLED);
    }
  }

  /** Stops the job if this is the claim that the cancelled row names. */
  public void cancelIfHolds(JobRow cancelled) {
    if (cancelled.id() == row.id() && cancelled.isClaimedAs(row)) {
      stop(Stop.CANCELLED);
    }
  }

  /** Interrupts the job, or keeps it from starting. The first reason stands. */
  public synchronized void stop(Stop reason) {
    if (over) {
      return;
    }
    if (attempt != null && reason == Stop.CANCELLED) {
      attempt.cancelled = true;
    }
    if (stop == null) {
      stop = reason;
      if (thread != null) {
        thread.interrupt();
        if (timer != null) {
          timer.cancel(false);
        }
        timer = SharedTimer.after(GRACE, this::reportIfStuck);
      }
    }
  }

  private synchronized void timeOut(Duration limit) {
    if (!over && stop == null) {
      timeout =
          atJob(
              new TimeoutException(
                  "The job ran for longer than its timeout of " + Text.duration(limit) + "."));
      stop(Stop.TIMED_OUT);
    }
  }

  private synchronized void reportIfStuck() {
    Attempt stuck = attempt;
    if (!over && stuck != null) {
      String reason =
          stop == Stop.TIMED_OUT
              ? "its timeout passed"
              : stop == Stop.CANCELLED ? "it was cancelled" : "it was taken back";
      QueueException where =
          atJob(
              new QueueException(
                  "The job was interrupted because " + reason + ", and is still running here."));
      // The handler may block, and the timer's thread serves every job.
      SharedTimer.runAside(() -> stuck.report(where, JobFailure.Next.STILL_RUNNING, null));
    }
  }

  private <E extends Exception> E atJob(E error) {
    error.setStackTrace(requireNonNull(thread).getStackTrace());
    return error;
  }
}
