package dev.siding.internal.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.internal.Intake;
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
public final class Gathering implements Batch.Contents {
  /** How one backend takes jobs. */
  public interface Doorway {
    Draft draft(Job job, JobOptions options);

    void write(List<Draft> drafts);

    /** This doorway, with another way to write. */
    default Doorway writing(Consumer<List<Draft>> writer) {
      return new Doorway() {
        @Override
        public Draft draft(Job job, JobOptions options) {
          return Doorway.this.draft(job, options);
        }

        @Override
        public void write(List<Draft> drafts) {
          writer.accept(drafts);
        }

        @Override
        public void discard(int drafts) {
          Doorway.this.discard(drafts);
        }
      };
    }

    /** Undoes {@link #draft} for so many jobs, which will not be written. */
    default void discard(int drafts) {}
  }

  private final Engine engine;
  private final Intake intake;
  private final Doorway doorway;
  private final List<Draft> drafts = new ArrayList<>();
  private final Set<Draft.Role> callbacks = EnumSet.noneOf(Draft.Role.class);
  private JobOptions membership = JobOptions.defaults();
  private boolean over;

  public Gathering(Engine engine, Intake intake, Doorway doorway) {
    this.engine = engine;
    this.intake = intake;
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
      doorway.discard(drafts.size());
      throw e;
    } finally {
      synchronized (this) {
        over = true;
      }
    }
    if (!drafts.isEmpty()) {
      doorway.write(drafts);
    }
  }

  public Batch batch(Consumer<? super Batch.Contents> pushes) {
    Draft header = doorway.draft(new Header(), JobOptions.defaults().batch("new"));
    header.role = Draft.Role.BATCH;
    drafts.add(header);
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
    int before = drafts.size();
    try {
      for (Job job : jobs) {
        push(job);
      }
    } catch (Throwable e) {
      List<Draft> added = drafts.subList(before, drafts.size());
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
    addCallback(callback, Draft.Role.ON_SUCCESS);
  }

  @Override
  public void onEnd(Job callback) {
    addCallback(callback, Draft.Role.ON_END);
  }

  private synchronized void addCallback(Job callback, Draft.Role role) {
    JobOptions options = Intake.optionsOf(callback, JobOptions.defaults());
    checkArgument(
        Uniques.nameOf(options).isEmpty()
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
  private synchronized Draft add(Job job, JobOptions options) {
    checkState(
        !over,
        "These jobs have been pushed already. Push to the queue itself, or add to a batch with"
            + " JobOptions.batch.");
    return intake.accept(
        job,
        options.overriddenBy(membership),
        (same, chosen) -> {
          Draft draft = doorway.draft(job, chosen);
          drafts.add(draft);
          return draft;
        });
  }
}
