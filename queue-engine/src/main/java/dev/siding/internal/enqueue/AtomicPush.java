package dev.siding.internal.enqueue;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.coordination.unique.UniqueKeys;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * Gathers jobs that are to be stored all or none, as {@link Queue#pushAtomically} and {@link
 * Queue#pushBatch} do.
 */
final class AtomicPush implements Batch.Contents {
  private final PushInterceptors interceptors;
  private final BiFunction<Job, JobOptions, NewJob> prepare;
  private final Function<NewJob, JobHandle> handles;
  private final IntConsumer discard;
  private final List<NewJob> newJobs = new ArrayList<>();
  private final Set<NewJob.Role> callbacks = EnumSet.noneOf(NewJob.Role.class);
  private volatile JobOptions membership = JobOptions.defaults();
  private boolean over;

  AtomicPush(
      PushInterceptors interceptors,
      BiFunction<Job, JobOptions, NewJob> prepare,
      Function<NewJob, JobHandle> handles,
      IntConsumer discard) {
    this.interceptors = interceptors;
    this.prepare = prepare;
    this.handles = handles;
    this.discard = discard;
  }

  /** Stands for a batch while that gets its id. It is never stored or run. */
  private record Header() implements Job {
    @Override
    public void run() {}
  }

  /** Makes the jobs that follow members of a new batch. Returns its id. */
  synchronized String beginBatch() {
    NewJob header = prepare.apply(new Header(), JobOptions.defaults().batch("new"));
    header.role = NewJob.Role.BATCH;
    newJobs.add(header);
    String id = Long.toString(header.id());
    membership = JobOptions.defaults().batch(id);
    return id;
  }

  /** Refuses more jobs, and returns those that it has. */
  synchronized List<NewJob> end() {
    over = true;
    return newJobs;
  }

  @Override
  public void push(Job job) {
    add(job, JobOptions.defaults());
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return handles.apply(add(job, options));
  }

  /** All or nothing, even if the caller catches its failure and goes on. */
  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    List<NewJob> added = new ArrayList<>();
    JobOptions given = interceptors.withMdc(membership);
    try {
      for (Job job : jobs) {
        prepareInto(added, job, PushInterceptors.optionsOf(job, given));
      }
      synchronized (this) {
        checkOpen();
        newJobs.addAll(added);
      }
    } catch (Throwable e) {
      discard.accept(added.size());
      throw e;
    }
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    throw notStored("submit()");
  }

  @Override
  public Executor asExecutor() {
    throw notStored("asExecutor()");
  }

  private static UnsupportedOperationException notStored(String method) {
    return new UnsupportedOperationException(
        "Submitted work is not stored, so it cannot be part of a batch or an atomic push. Call "
            + method
            + " on the queue itself, or push a job.");
  }

  @Override
  public void onSuccess(Job callback) {
    addCallback(callback, NewJob.Role.ON_SUCCESS);
  }

  @Override
  public void onEnd(Job callback) {
    addCallback(callback, NewJob.Role.ON_END);
  }

  private synchronized void addCallback(Job callback, NewJob.Role role) {
    JobOptions options = PushInterceptors.optionsOf(callback, JobOptions.defaults());
    checkArgument(
        UniqueKeys.nameOf(options).isEmpty()
            && options.afterIds().isEmpty()
            && options.ordered().isEmpty(),
        "A batch's callback cannot be unique, coalesced, ordered or after other jobs. Have it push"
            + " such a job instead.");
    checkState(
        !callbacks.contains(role),
        "A batch has one callback of each kind. Have that one push the others.");
    add(callback, JobOptions.defaults()).role = role;
    callbacks.add(role);
  }

  @CanIgnoreReturnValue
  private synchronized NewJob add(Job job, JobOptions options) {
    checkOpen();
    return prepareInto(
        newJobs,
        job,
        interceptors.withMdc(PushInterceptors.optionsOf(job, options.overriddenBy(membership))));
  }

  private void checkOpen() {
    checkState(
        !over,
        "These jobs have been pushed already. Push to the queue itself, or add to a batch with"
            + " JobOptions.batch.");
  }

  @CanIgnoreReturnValue
  private NewJob prepareInto(List<NewJob> list, Job job, JobOptions options) {
    return interceptors.intercept(
        job,
        options,
        (same, chosen) -> {
          NewJob newJob = prepare.apply(job, chosen);
          list.add(newJob);
          return newJob;
        });
  }
}
