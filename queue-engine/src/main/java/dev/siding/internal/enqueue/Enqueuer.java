package dev.siding.internal.enqueue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.coordination.batches.BatchHandle;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.JobSpec;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The path of a push on every backend, but for the threaded one's plain jobs and lists: a job gets
 * its final options, passes the interceptors, is encoded and given its id, and goes to the
 * backend's {@link PushTarget}.
 */
public final class Enqueuer implements Queue {
  private final JobRepository repository;
  private final PushInterceptors interceptors;
  private final Function<NewJob, JobHandle> handles;
  private final PushTarget target;
  private final Consumer<List<NewJob>> sink;

  public Enqueuer(
      JobRepository repository,
      PushInterceptors interceptors,
      Function<NewJob, JobHandle> handles,
      PushTarget target) {
    this(repository, interceptors, handles, target, target::accept);
  }

  private Enqueuer(
      JobRepository repository,
      PushInterceptors interceptors,
      Function<NewJob, JobHandle> handles,
      PushTarget target,
      Consumer<List<NewJob>> sink) {
    this.repository = repository;
    this.interceptors = interceptors;
    this.handles = handles;
    this.target = target;
    this.sink = sink;
  }

  /** The same path, for pushes that {@code writer} stores at once, as in a given transaction. */
  public Enqueuer writingWith(Consumer<List<NewJob>> writer) {
    return new Enqueuer(
        repository, interceptors, handles, target, jobs -> target.write(jobs, writer));
  }

  @Override
  public void push(Job job) {
    interceptors.accept(job, JobOptions.defaults(), this::pushIntercepted);
  }

  @Override
  @CanIgnoreReturnValue
  public JobHandle push(Job job, JobOptions options) {
    return handles.apply(interceptors.accept(job, options, this::pushIntercepted));
  }

  /** The rest of a push, for a job that has passed the interceptors. */
  @CanIgnoreReturnValue
  public NewJob pushIntercepted(Job job, JobOptions options) {
    NewJob newJob = prepare(job, options);
    sink.accept(List.of(newJob));
    return newJob;
  }

  /** All or nothing. */
  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    pushTogether(together -> together.pushAll(jobs));
  }

  @Override
  public void pushAtomically(Consumer<Queue> pushes) {
    pushTogether(pushes::accept);
  }

  @Override
  public Batch pushBatch(Consumer<Batch.Contents> pushes) {
    String[] id = new String[1];
    pushTogether(
        together -> {
          id[0] = together.beginBatch();
          pushes.accept(together);
        });
    return new BatchHandle(repository, id[0]);
  }

  private void pushTogether(Consumer<AtomicPush> pushes) {
    AtomicPush together = new AtomicPush(interceptors, this::prepare, handles, target::discard);
    try {
      pushes.accept(together);
    } catch (Throwable e) {
      target.discard(together.end().size());
      throw e;
    }
    List<NewJob> jobs = together.end();
    if (!jobs.isEmpty()) {
      sink.accept(jobs);
    }
  }

  private NewJob prepare(Job job, JobOptions options) {
    JobSpec spec = repository.codec.encode(job, options);
    return new NewJob(target.nextId(), spec);
  }
}
