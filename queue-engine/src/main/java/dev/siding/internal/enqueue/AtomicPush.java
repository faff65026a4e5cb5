package dev.siding.internal.enqueue;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.coordination.batches.BatchHandle;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.engine.Engine;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Gathers jobs that are to be stored all or none, as {@link Queue#pushAtomically} and {@link
 * Queue#pushBatch} do.
 */
public final class AtomicPush implements Batch.Contents {
  /** How one backend takes jobs. */
  public interface Doorway {
    NewJob draft(Job job, JobOptions options);

    void write(List<NewJob> newJobs);

    /** This doorway, with another way to write. */
    default Doorway writing(Consumer<List<NewJob>> writer) {
      return new Doorway() {
        @Override
        public NewJob draft(Job job, JobOptions options) {
          return Doorway.this.draft(job, options);
        }

        @Override
        public void write(List<NewJob> newJobs) {
          writer.accept(newJobs);
        }

        @Override
        public void discard(int newJobs) {
          Doorway.this.discard(newJobs);
        }
      };
    }

    /** Undoes {@link #draft} for so many jobs, which will not be written. */
    default void discard(int newJobs) {}
  }

  private final Engine engine;
  private final PushInterceptors interceptors;
  private final Doorway doorway;
  private final List<NewJob> newJobs = new ArrayList<>();
  private final Set<NewJob.Role> callbacks = EnumSet.noneOf(NewJob.Role.class);
  private JobOptions membership = JobOptions.defaults();
  private boolean over;

  public AtomicPush(Engine engine, PushInterceptors interceptors, Doorway doorway) {
    this.engine = engine;
    this.interceptors = interceptors;
    this.doorway = doorway;
  }

  /** Stands for a batch while that gets its id. It is never stored or run. */
  private record Header() implements Job {
    @Override
    public void run() {}
  }

  public void atomically(Consumer<? super Batch.Contents> pushes) {
    try {
      pushes.accept(this);
    } catch (Throwable e) {
      doorway.discard(newJobs.size());
      throw e;
    } finally {
      synchronized (this) {
        over = true;
      }
    }
    if (!newJobs.isEmpty()) {
      doorway.write(newJobs);
    }
  }

  public Batch batch(Consumer<? super Batch.Contents> pushes) {
    NewJob header = doorway.draft(new Header(), JobOptions.defaults().batch("new"));
    header.role = NewJob.Role.BATCH;
    newJobs.add(header);
    membership = JobOptions.defaults().batch(Long.toString(header.id()));
    atomically(pushes);
    return new BatchHandle(engine, Long.toString(header.id()));
  }

  @Override
  public void push(Job job) {
    add(job, JobOptions.defaults());
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return engine.handle(add(job, options));
  }

  /** All or nothing, even if the caller catches its failure and goes on. */
  @Override
  public synchronized void pushAll(Iterable<? extends Job> jobs) {
    int before = newJobs.size();
    try {
      for (Job job : jobs) {
        push(job);
      }
    } catch (Throwable e) {
      List<NewJob> added = newJobs.subList(before, newJobs.size());
      if (!added.isEmpty()) {
        doorway.discard(added.size());
        added.clear();
      }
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
    checkState(
        !over,
        "These jobs have been pushed already. Push to the queue itself, or add to a batch with"
            + " JobOptions.batch.");
    return interceptors.accept(
        job,
        options.overriddenBy(membership),
        (same, chosen) -> {
          NewJob newJob = doorway.draft(job, chosen);
          newJobs.add(newJob);
          return newJob;
        });
  }
}
