package dev.siding.inline;

import static java.util.Objects.requireNonNull;

import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.engine.QueueView;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.submit.QueueExecutor;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** What is the same in both queues that run jobs on the caller's thread. */
public abstract class SteppedQueue implements Queue {
  abstract Stepper stepper();

  /** Takes jobs that were pushed together. */
  abstract void accept(List<NewJob> jobs);

  @Override
  public void pushAtomically(Consumer<Queue> pushes) {
    stepper().enqueuer.pushAtomically(pushes);
  }

  @Override
  public Batch pushBatch(Consumer<Batch.Contents> pushes) {
    return stepper().enqueuer.pushBatch(pushes);
  }

  @Override
  public void push(Job job) {
    push(job, JobOptions.defaults());
  }

  /** Runs the work at once, so the future is complete when this returns. */
  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    return stepper().submit(work);
  }

  @Override
  public Executor asExecutor() {
    return new QueueExecutor(this, stepper().failures);
  }

  @Override
  public Optional<JobHandle> find(String id) {
    return stepper().admin.find(id);
  }

  @Override
  public Optional<Batch> findBatch(String id) {
    return stepper().admin.findBatch(id);
  }

  /**
   * Lets code that pushes in a transaction be tested. The connection is not used, so a rollback
   * removes nothing.
   */
  @Override
  public Queue within(Connection transaction) {
    requireNonNull(transaction, "transaction");
    return new QueueView(this, this);
  }

  @Override
  public void awaitClose() {
    stepper().awaitClose();
  }

  /** Refuses further pushes. Waiting jobs stay, for a test to look at or drain. */
  @Override
  public void close() {
    stepper().close();
  }
}
