package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import java.sql.Connection;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A queue as {@link Queue#within} returns it. Closing it closes nothing. */
public class QueueView implements Queue {
  private final Queue queue;
  private final Queue pushTarget;

  /** Pushes go to {@code pushTarget}, and all else to the queue. */
  public QueueView(Queue queue, Queue pushTarget) {
    this.queue = queue;
    this.pushTarget = pushTarget;
  }

  @Override
  public void push(Job job) {
    push(job, JobOptions.defaults());
  }

  @Override
  @CanIgnoreReturnValue
  public JobHandle push(Job job, JobOptions options) {
    return pushTarget.push(job, options);
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    pushTarget.pushAll(jobs);
  }

  @Override
  public void pushAtomically(Consumer<Queue> pushes) {
    pushTarget.pushAtomically(pushes);
  }

  @Override
  public Batch pushBatch(Consumer<Batch.Contents> pushes) {
    return pushTarget.pushBatch(pushes);
  }

  @Override
  public Optional<Batch> findBatch(String id) {
    return queue.findBatch(id);
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    throw new UnsupportedOperationException(
        "Submitted work is not stored, so it cannot join a transaction. Call submit() on the queue"
            + " itself.");
  }

  @Override
  public Optional<JobHandle> find(String id) {
    return queue.find(id);
  }

  @Override
  public Queue within(Connection transaction) {
    return queue.within(transaction);
  }

  @Override
  public QueueAdmin admin() {
    return queue.admin();
  }

  @Override
  public void awaitClose() {
    queue.awaitClose();
  }
}
