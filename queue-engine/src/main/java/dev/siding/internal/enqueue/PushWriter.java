package dev.siding.internal.enqueue;

import dev.siding.JobFailure;
import dev.siding.QueueException;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.JobKind;
import dev.siding.internal.store.Notifications;
import dev.siding.internal.store.Store;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes new jobs to the store, and says which were stored and which never will be. */
public final class PushWriter {
  private final JobRepository repository;
  private final ExecutionConfig config;

  public PushWriter(JobRepository repository, ExecutionConfig config) {
    this.repository = repository;
    this.config = config;
  }

  /** Stores jobs, all or none. */
  public void write(List<NewJob> jobs) {
    if (append(jobs, null)) {
      announce(jobs, repository.listener());
    } else {
      repository.run(unit -> new JobInserter(unit, false).insert(jobs));
    }
    committed(jobs);
  }

  /** Stores jobs in the caller's transaction. */
  public void writeWithin(Connection transaction, List<NewJob> jobs) {
    if (!append(jobs, transaction)) {
      repository.runWithin(transaction, unit -> new JobInserter(unit, true).insert(jobs));
    }
    tellListeners(jobs);
  }

  /** Jobs that need nothing read, not even the time, need no transaction either. */
  private boolean append(List<NewJob> jobs, @Nullable Connection transaction) {
    return repository.policy.shared()
        && jobs.stream().allMatch(job -> job.kind().isAtMost(JobKind.DELAYED))
        && repository.store.append(jobs.stream().map(job -> job.row(0, 0)).toList(), transaction);
  }

  /** Tells of jobs that were committed with no {@link UnitOfWork} to do so. */
  public static void announce(Iterable<NewJob> jobs, Store.Listener listener) {
    Notifications notifications = new Notifications();
    for (NewJob job : jobs) {
      if (job.kind().isAtMost(JobKind.IMMEDIATE)) {
        notifications.onJobAvailable(job.spec().options.queue(), Store.NOW);
      } else {
        // Only the store knows when it is due.
        notifications.onChange();
      }
    }
    notifications.replay(listener);
  }

  /** For jobs that are now known to be stored. */
  public void committed(List<NewJob> jobs) {
    for (NewJob job : jobs) {
      job.markCommitted();
    }
    tellListeners(jobs);
  }

  private void tellListeners(List<NewJob> jobs) {
    if (config.listeners.arePresent()) {
      for (NewJob job : jobs) {
        if (job.isJob() && job.duplicateOf == null) {
          config.listeners.pushed(job.id(), job.spec().type, job.spec().options);
        }
      }
    }
  }

  /** Reports jobs whose push has returned, but which never reached the store. */
  public void reportNotRun(List<NewJob> jobs, QueueException why) {
    for (NewJob job : jobs) {
      if (job.isJob()) {
        config.report(
            job.id(),
            repository.codec.decode(job.spec()),
            job.spec().options,
            0,
            why,
            JobFailure.Next.NOT_RUN);
      }
    }
  }
}
