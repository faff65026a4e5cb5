package dev.siding;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.support.CurrentJob;
import java.sql.Connection;
import java.time.Duration;
import java.util.Optional;

/** What a running job can ask about itself and its queue. */
public interface JobContext {
  /**
   * The context of the job that this thread is running.
   *
   * @throws IllegalStateException if it is running none
   */
  static JobContext current() {
    JobContext context = CurrentJob.slot().context;
    if (context == null) {
      throw new IllegalStateException(
          "No job is running on this thread. Push the job to a queue instead of calling run(); in a"
              + " test, use new InlineQueue().");
    }
    return context;
  }

  /** The job's id, the same on every attempt. */
  String id();

  /** Which attempt this is, starting at 1. */
  int attempt();

  /** The options that the job was pushed with. */
  JobOptions options();

  /** A value that was stored with the job when it was pushed. */
  Optional<String> meta(String key);

  /**
   * The service that was given to the queue under this type. All workers share it.
   *
   * @throws IllegalStateException if there is none
   */
  <T> T service(Class<T> type);

  /** The queue that runs this job, for pushing more. */
  Queue queue();

  /**
   * Has the job run again after a delay, without using an attempt. Return from {@code run()} after
   * calling this; a job that throws has failed as usual.
   */
  void snooze(Duration delay);

  /** Whether the job was cancelled while it ran. Its thread is interrupted too. */
  boolean cancelled();

  /**
   * Whether the queue is closing. A long job can save a checkpoint, {@link #snooze}, and return.
   */
  boolean closing();

  /**
   * Records this job's success inside its own transaction, so that the transaction's writes happen
   * exactly once. Call it just before the commit. If the commit happens, the job has succeeded,
   * whatever follows; if not, this has no effect.
   *
   * @throws QueueException if the job was cancelled or given to another worker: roll back
   */
  void succeedWithin(Connection transaction);

  /**
   * Runs a part of the job, unless an earlier attempt finished it, and saves that it has. The end
   * of a step is a {@linkplain #checkpoint checkpoint}.
   */
  void step(String name, Job work) throws Exception;

  /**
   * What {@link #checkpoint} last saved, in this attempt or an earlier one. Each step has its own.
   */
  Optional<String> cursor();

  /**
   * Saves the job's position, in at most 16,384 characters.
   *
   * @throws java.util.concurrent.CancellationException to stop the job here, if it was cancelled or
   *     is to go on in another process: let it pass
   */
  void checkpoint(String cursor);

  /**
   * Says how far the job has come, for {@link JobInfo#progress}. Cheap enough to call for each
   * item.
   */
  void progress(long done, long total);

  /**
   * Leaves at most 16,384 characters for {@link JobInfo#result}. They are stored with the outcome.
   */
  void result(String result);

  /** The batch that this job is a member or a callback of. */
  Optional<Batch> batch();

  /** Adds a job to the batch that this one is a member of. */
  @CanIgnoreReturnValue
  default JobHandle pushToBatch(Job job) {
    Batch batch =
        batch().orElseThrow(() -> new IllegalStateException("Job " + id() + " is in no batch."));
    return queue().push(job, JobOptions.defaults().batch(batch.id()));
  }
}
