package dev.siding;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.admin.Activity;
import dev.siding.admin.Backlog;
import dev.siding.admin.BatchInfo;
import dev.siding.admin.DeadGroups;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.KeyInfo;
import dev.siding.admin.QueueInfo;
import dev.siding.admin.ScheduleInfo;
import dev.siding.admin.WorkerInfo;
import dev.siding.internal.support.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/** Looks at a queue's jobs and changes them. It needs none of the jobs' classes. */
public interface QueueAdmin {
  /** How many jobs are in this state. In memory, ended jobs that are no longer kept count too. */
  long count(JobState state);

  /** Each named queue that has jobs or is paused, by name. */
  List<QueueInfo> queues();

  /** One page of jobs: waiting ones in the order they will run, ended ones newest first. */
  JobPage list(JobFilter filter);

  /** One job's details. Empty if there is no such job, or it has been pruned. */
  Optional<JobInfo> info(String id);

  /** Says in a sentence why a job is not running. */
  String why(String id);

  /**
   * Gives a dead or cancelled job a fresh set of attempts, or makes a scheduled one due now.
   *
   * @return false if the job is in no such state, or could not run: another job has its unique key,
   *     or one that it runs after is cancelled or gone
   */
  @CanIgnoreReturnValue
  boolean retry(String id);

  /** As {@link JobHandle#cancel}; false also if there is no such job. */
  @CanIgnoreReturnValue
  boolean cancel(String id);

  /**
   * Removes a job, cancelling it first if it waits.
   *
   * @return false if the job is running, or there is none
   */
  @CanIgnoreReturnValue
  boolean delete(String id);

  /** Starts no more jobs of this named queue. Running ones finish, and pushes are still taken. */
  void pause(String queue);

  /** Undoes {@link #pause}. */
  void resume(String queue);

  /**
   * As {@link #retry}, for every job that the filter matches when this is called, whatever its
   * limit. It works a thousand jobs at a time, and tells {@code progress} the total so far after
   * each. Returns the total.
   */
  @CanIgnoreReturnValue
  long retryAll(JobFilter filter, LongConsumer progress);

  /** As {@link #retryAll}, for {@link #cancel}. */
  @CanIgnoreReturnValue
  long cancelAll(JobFilter filter, LongConsumer progress);

  /** As {@link #retryAll}, for {@link #delete}. */
  @CanIgnoreReturnValue
  long deleteAll(JobFilter filter, LongConsumer progress);

  /** The newest dead jobs, grouped by type and error. */
  DeadGroups deadGroups();

  /** What is keeping jobs from running, a sentence or two for each cause. Empty if all is well. */
  List<String> trouble();

  /**
   * What workers have done in this window, up to an hour, oldest first. The last entry is still
   * growing.
   */
  List<Activity> activity(Duration window);

  /** The processes that run jobs. */
  List<WorkerInfo> workers();

  /** Every schedule that a process has declared, by name. */
  List<ScheduleInfo> schedules();

  /**
   * Has a process that declares this schedule push its job within a few seconds, apart from its
   * ticks.
   *
   * @return false if there is no such schedule
   */
  @CanIgnoreReturnValue
  boolean runNow(String schedule);

  /** Up to 100 batches: those that have not ended, then those that have, each newest first. */
  List<BatchInfo> batches();

  /**
   * Keys at which jobs wait: up to 30 of each kind, among the first 1,000 by name and 200 that are
   * full.
   */
  List<KeyInfo> busyKeys();

  /**
   * The depth of each named queue by state and job type, cheap enough to read every few seconds.
   */
  default Backlog backlog() {
    throw Refusal.of(this, "backlog()");
  }

  /** As {@link Queues.Builder#listener}, for a queue that is running already. */
  default void addListener(JobListener listener) {
    throw Refusal.of(this, "addListener()");
  }

  /** Undoes {@link #addListener}. */
  default void removeListener(JobListener listener) {}

  /** False if the store answers but takes no writes, as a replica does. */
  default boolean isWritable() {
    return true;
  }

  /** Whether {@link Queue#close} has been called in this process. */
  default boolean isClosing() {
    return false;
  }
}
