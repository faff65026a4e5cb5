package dev.siding.internal.execution;

import static java.util.Objects.requireNonNull;

import dev.siding.JobListener;
import dev.siding.JobOptions;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.support.Log;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A queue's {@link JobListener}s. What they throw harms no push and no worker. */
public final class Listeners {
  private final List<JobListener> all;
  private volatile boolean present;
  private volatile boolean warned;

  Listeners(List<JobListener> first) {
    all = new CopyOnWriteArrayList<>(first);
    present = !all.isEmpty();
  }

  public synchronized void add(JobListener listener) {
    all.add(requireNonNull(listener, "listener"));
    present = true;
  }

  public synchronized void remove(JobListener listener) {
    all.remove(listener);
    present = !all.isEmpty();
  }

  /** With none, a job pays for this one read, and is not timed. */
  public boolean arePresent() {
    return present;
  }

  public void pushed(long id, String type, JobOptions options) {
    JobListener.Event event =
        new JobListener.Event(Long.toString(id), type, options, 0, Duration.ZERO, Duration.ZERO);
    tell(listener -> listener.onPush(event));
  }

  void started(JobListener.Event event) {
    tell(listener -> listener.onStart(event));
  }

  void ended(JobListener.Event event, Outcome outcome) {
    tell(listener -> listener.onOutcome(event, asReported(outcome)));
  }

  private static JobListener.Outcome asReported(Outcome outcome) {
    if (outcome instanceof Outcome.Done) {
      return JobListener.Outcome.SUCCEEDED;
    }
    if (outcome instanceof Outcome.Failed failed) {
      return failed.retryIn() == null ? JobListener.Outcome.DEAD : JobListener.Outcome.RETRIED;
    }
    if (outcome instanceof Outcome.Snoozed) {
      return JobListener.Outcome.SNOOZED;
    }
    return outcome instanceof Outcome.Cancelled
        ? JobListener.Outcome.CANCELLED
        : JobListener.Outcome.HANDED_BACK;
  }

  private void tell(Consumer<JobListener> call) {
    for (JobListener listener : all) {
      try {
        call.accept(listener);
      } catch (Throwable error) {
        if (!warned) {
          warned = true;
          Log.warn(
              "The job listener "
                  + listener.getClass().getName()
                  + " threw. Jobs run as usual, and what listeners throw is not logged again.",
              error);
        }
      }
    }
  }
}
