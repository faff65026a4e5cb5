package dev.siding;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.bootstrap.UntrackedHandle;
import dev.siding.internal.submit.CommonThreads;
import dev.siding.internal.submit.QueueExecutor;
import dev.siding.internal.support.FailureReporter;
import dev.siding.internal.support.Refusal;
import java.sql.Connection;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Takes jobs and has them run. Every queue that {@link Queues} makes is safe to share between
 * threads.
 *
 * <p>A backend of your own needs only {@link #push(Job)}.
 */
@FunctionalInterface
public interface Queue extends AutoCloseable {
  /**
   * Adds a job.
   *
   * @throws PushException if the queue is closed or stays full
   */
  void push(Job job);

  /**
   * Adds a job, with options on top of {@linkplain Job#options its own}.
   *
   * @throws PushException if the queue is closed or stays full
   * @throws UnsupportedOperationException if the backend cannot honour an option
   */
  @CanIgnoreReturnValue
  default JobHandle push(Job job, JobOptions options) {
    return UntrackedHandle.push(this, job, options);
  }

  /** Adds many jobs, in order, faster than one push each. */
  default void pushAll(Iterable<? extends Job> jobs) {
    long taken = 0;
    for (Job job : jobs) {
      try {
        push(requireNonNull(job, "pushAll was given a null job"));
      } catch (PushException refused) {
        throw PushInterceptors.partly(taken, refused);
      }
      taken++;
    }
  }

  /**
   * Stores all the jobs that {@code pushes} pushes to the queue it is given, or none. Their handles
   * can be used in {@link JobOptions#after} at once, and for all else when this returns. That queue
   * refuses {@link #submit}, since such work is not stored.
   */
  default void pushAtomically(Consumer<Queue> pushes) {
    throw Refusal.of(this, "pushAtomically()");
  }

  /** As {@link #pushAtomically}, and the jobs are a batch. */
  @CanIgnoreReturnValue
  default Batch pushBatch(Consumer<Batch.Contents> pushes) {
    throw Refusal.of(this, "pushBatch()");
  }

  /** The batch with this id, from any process. Empty if there is none, or it has been pruned. */
  default Optional<Batch> findBatch(String id) {
    throw Refusal.of(this, "findBatch()");
  }

  /**
   * Runs work once, in this process. Its result or exception goes to the future alone. Cancelling
   * the future keeps the work from beginning, and {@code cancel(true)} interrupts it if it has.
   */
  default <T> CompletableFuture<T> submit(Callable<T> work) {
    return CommonThreads.submit(work);
  }

  /** This queue as an executor. Tasks run as with {@link #submit}; a failure is reported. */
  default Executor asExecutor() {
    return new QueueExecutor(this, FailureReporter.LOGGED);
  }

  /** The job with this id, from any process. Empty if there is none, or it has been pruned. */
  default Optional<JobHandle> find(String id) {
    throw Refusal.of(this, "find()");
  }

  /**
   * A view of this queue whose pushes join the connection's transaction: nobody sees those jobs
   * until it commits, and a rollback removes them. Siding never commits, rolls back or closes it.
   */
  default Queue within(Connection transaction) {
    throw Refusal.of(this, "within(connection)");
  }

  /** Counts, lists and manages this queue's jobs. */
  default QueueAdmin admin() {
    throw Refusal.of(this, "admin()");
  }

  /** Blocks until the queue has closed. A worker's main method ends with this. */
  default void awaitClose() {
    throw Refusal.of(this, "awaitClose()");
  }

  /** Finishes the queue's work and stops it. Safe to call twice, and from any thread. */
  @Override
  default void close() {}
}
