package dev.siding;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.admin.JobFilter;
import dev.siding.admin.JobPage;
import dev.siding.admin.QueueInfo;
import java.util.List;
import java.util.Optional;

/** Looks at a queue's jobs and steers them. It needs none of the jobs' classes. */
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
   * @return false if the job is in no such state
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
}
