package dev.siding.internal.stored;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.QueueView;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.enqueue.IdGenerator;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.maintenance.Leases;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.worker.AfterCommitPush;
import dev.siding.internal.worker.RecurringJobLoop;
import dev.siding.internal.worker.Submissions;
import dev.siding.internal.worker.WorkerQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostTransaction;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A queue on a {@link SharedStore}: the same engine and threads, whichever store it is. */
public final class StoredQueue extends WorkerQueue {
  private final SharedStore store;
  private final Engine engine;
  private final IdGenerator ids;
  private final GroupCommitter committer;
  private final Notifier notifier;
  private final Submissions submissions;
  private final RecurringJobLoop recurringLoop;
  private final @Nullable WorkerProcess workerProcess;
  private final @Nullable DataSource dataSource;

  private final AfterCommitPush afterCommit;
  private final CommitNotifier commitNotifier;

  private StoredQueue(BackendContext context, SharedStore store, Codec codec) {
    super(context, Duration.ofSeconds(25));
    WorkerGroups groups = WorkerGroups.of(context.settings());
    this.store = store;
    engine = new Engine(store, codec, config, new StoredDriver());
    ids = new IdGenerator(store);
    committer = new GroupCommitter(engine, Setting.pushTimeout(context.settings()));
    notifier = new Notifier(store, ids.process());
    dataSource = context.dataSource();
    afterCommit = new AfterCommitPush(engine, doorway(committer::push));
    commitNotifier = new CommitNotifier(notifier);
    // Submitted work has threads of its own, since it must run in a process that only pushes.
    submissions =
        submissionsOn(addPool(groups.workers() > 0 ? groups.workers() : Setting.defaultWorkers()));
    workerProcess =
        groups.workers() == 0
            ? null
            : new WorkerProcess(
                engine,
                new Leases(engine, ids.process(), groups, context.settings()),
                store,
                groups,
                groups.sizes().stream().map(this::addPool).toList(),
                notifier,
                () -> !limiter.isEmpty() || commitNotifier.isAnyOpen(),
                context.settings());
    recurringLoop =
        new RecurringJobLoop(
            new RecurringJobs(
                engine,
                ids.process(),
                context.schedules(),
                (job, writer) ->
                    pushOne(job, JobOptions.defaults(), newJobs -> writer.accept(newJobs.get(0)))),
            Collections.min(List.of(Setting.lease(context.settings()), Duration.ofSeconds(4))),
            () -> {});
    store.listen(notifier);
  }

  /** Takes over the store, and closes it if the queue cannot start. */
  public static Queue start(BackendContext context, SharedStore store, Codec codec) {
    try {
      StoredQueue queue = new StoredQueue(context, store, codec);
      queue.startWhenReady(queue::startWorkers, queue.workerProcess != null);
      queue.hook.installIfWanted(context.settings());
      return queue;
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private void startWorkers() {
    if (workerProcess != null) {
      workerProcess.start(this::release);
      recurringLoop.start();
    }
  }

  private final class StoredDriver implements DispatcherHooks {
    @Override
    public void stopCancelled(JobRow row) {
      if (workerProcess != null) {
        workerProcess.dispatcher.stopCancelled(row);
      }
    }

    /** With no workers here, those of another process find it. */
    @Override
    public boolean takesPendingWork() {
      if (workerProcess != null) {
        workerProcess.pendingWork.wake();
      }
      return true;
    }
  }

  @Override
  public Engine engine() {
    return engine;
  }

  @Override
  public Submissions submissions() {
    return submissions;
  }

  @Override
  public void push(Job job) {
    pushOne(job, JobOptions.defaults(), this::route);
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return engine.handle(pushOne(job, options, this::route));
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    pushMany(jobs, this::route);
  }

  /** A push joins the host's transaction if the store is in it, and otherwise waits for it. */
  private void route(List<NewJob> newJobs) {
    HostTransaction open = host.transaction();
    if (open == null) {
      committer.push(newJobs);
      return;
    }
    Connection transaction = dataSource == null ? null : open.connectionTo(dataSource);
    if (transaction == null) {
      open.atEnd(afterCommit, newJobs);
    } else {
      join(transaction, newJobs);
      commitNotifier.follow(open, newJobs);
    }
  }

  private void join(Connection transaction, List<NewJob> newJobs) {
    try {
      engine.pushWithin(transaction, newJobs);
    } catch (StoreException e) {
      throw host.translate(
          new PushException(
              "The push failed inside the caller's transaction, so roll that back. "
                  + e.getMessage(),
              0,
              e));
    }
  }

  @Override
  public Queue within(Connection transaction) {
    store.checkWithin(requireNonNull(transaction, "transaction"));
    Consumer<List<NewJob>> writer =
        newJobs -> {
          join(transaction, newJobs);
          notifier.expectCommit();
        };
    return new QueueView(this) {
      @Override
      public JobHandle push(Job job, JobOptions options) {
        return engine.handle(pushOne(job, options, writer));
      }

      @Override
      public void pushAll(Iterable<? extends Job> jobs) {
        pushMany(jobs, writer);
      }

      @Override
      public void pushAtomically(Consumer<Queue> pushes) {
        new AtomicPush(engine, interceptors, doorway(writer)).atomically(pushes);
      }

      @Override
      public Batch pushBatch(Consumer<Batch.Contents> pushes) {
        return new AtomicPush(engine, interceptors, doorway(writer)).batch(pushes);
      }
    };
  }

  @CanIgnoreReturnValue
  private NewJob pushOne(Job job, JobOptions options, Consumer<List<NewJob>> writer) {
    return interceptors.accept(
        job,
        options,
        (same, chosen) -> {
          NewJob newJob = draft(job, chosen);
          write(List.of(newJob), writer);
          return newJob;
        });
  }

  private void pushMany(Iterable<? extends Job> jobs, Consumer<List<NewJob>> writer) {
    JobOptions given = interceptors.withMdc(JobOptions.defaults());
    List<NewJob> newJobs = new ArrayList<>();
    for (Job job : jobs) {
      newJobs.add(interceptors.intercept(job, PushInterceptors.optionsOf(job, given), this::draft));
    }
    if (!newJobs.isEmpty()) {
      write(newJobs, writer);
    }
  }

  @Override
  public AtomicPush.Doorway doorway() {
    return doorway(this::route);
  }

  private AtomicPush.Doorway doorway(Consumer<List<NewJob>> writer) {
    return new AtomicPush.Doorway() {
      @Override
      public NewJob draft(Job job, JobOptions options) {
        return StoredQueue.this.draft(job, options);
      }

      @Override
      public void write(List<NewJob> newJobs) {
        StoredQueue.this.write(newJobs, writer);
      }
    };
  }

  private NewJob draft(Job job, JobOptions options) {
    return new NewJob(ids.next(), engine.encode(job, options));
  }

  /** A push is in the room only while it is being written, so that closing waits for it. */
  private void write(List<NewJob> newJobs, Consumer<List<NewJob>> writer) {
    limiter.acquire(1);
    try {
      writer.accept(newJobs);
    } finally {
      limiter.release(1);
    }
  }

  @Override
  public void beginClosing() {
    recurringLoop.stop();
    if (workerProcess != null) {
      workerProcess.dispatcher.wake();
    }
  }

  @Override
  public boolean closeIfIdle() {
    return limiter.closeIfIdle(0, drain::allIdle);
  }

  @Override
  public void stop(boolean quiet) {
    stopPools();
    if (!quiet) {
      if (workerProcess != null) {
        workerProcess.dispatcher.takeBackRunning();
      }
      drain.interruptRunning(attempt -> attempt instanceof SingleAttempt);
    }
    limiter.close();
    sweepRoom(() -> {});
    if (workerProcess == null || !started) {
      release();
    } else {
      workerProcess.stop();
    }
  }

  private void release() {
    notifier.close();
    store.close();
  }
}
