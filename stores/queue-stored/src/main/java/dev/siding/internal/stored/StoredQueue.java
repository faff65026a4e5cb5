package dev.siding.internal.stored;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import dev.siding.Queue;
import dev.siding.internal.admin.DispatcherHooks;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.QueueView;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.enqueue.IdGenerator;
import dev.siding.internal.execution.Attempt;
import dev.siding.internal.execution.SingleAttempt;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.worker.RecurringJobLoop;
import dev.siding.internal.worker.Submissions;
import dev.siding.internal.worker.WorkerQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A queue on a {@link SharedStore}: the same engine and consumer, whichever store it is. */
public final class StoredQueue extends WorkerQueue {
  private final SharedStore store;
  private final Engine engine;
  private final Notifier notifier;
  private final StoredPushTarget target;
  private final Enqueuer enqueuer;
  private final Submissions submissions;
  private final RecurringJobLoop recurringLoop;

  /** Null in a process that only pushes. */
  private final @Nullable WorkerProcess workerProcess;

  private StoredQueue(BackendContext context, SharedStore store, Codec codec) {
    super(context, Duration.ofSeconds(25));
    Settings settings = context.settings();
    WorkerAllocation allocation = WorkerAllocation.of(settings);
    this.store = store;
    engine = Engine.stored(store, codec, context, config, allocation, new Hooks());
    IdGenerator ids = new IdGenerator(store, CompletableFuture::supplyAsync);
    notifier = new Notifier(store, ids.process());
    target = new StoredPushTarget(context, engine, ids, limiter, notifier);
    enqueuer = engine.enqueuer(target);
    // Submitted work has threads of its own, since it must run in a process that only pushes.
    submissions =
        submissionsOn(
            consumer.addGroup(
                allocation.workers() > 0 ? allocation.workers() : Setting.defaultWorkers()));
    workerProcess =
        allocation.workers() == 0
            ? null
            : new WorkerProcess(
                engine,
                ids.process(),
                store,
                allocation,
                consumer,
                notifier,
                target::isPushing,
                settings);
    recurringLoop =
        new RecurringJobLoop(
            engine.recurringJobs(enqueuer, ids.process(), context.schedules()),
            Comparators.min(Setting.lease(settings), Duration.ofSeconds(4)),
            () -> {});
    engine.repository.listen(notifier);
  }

  /** Takes over the store, and closes it if the queue cannot start. */
  public static Queue start(BackendContext context, SharedStore store, Codec codec) {
    try {
      StoredQueue queue = new StoredQueue(context, store, codec);
      queue.startWhenReady(queue::startWorkers, queue.workerProcess != null, context.settings());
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

  @Override
  public Queue within(Connection transaction) {
    store.checkWithin(requireNonNull(transaction, "transaction"));
    return new QueueView(
        this,
        enqueuer.writingWith(
            jobs -> {
              target.writeWithin(transaction, jobs);
              notifier.expectCommit();
            }));
  }

  @Override
  protected Engine engine() {
    return engine;
  }

  @Override
  protected Enqueuer enqueuer() {
    return enqueuer;
  }

  @Override
  protected Submissions submissions() {
    return submissions;
  }

  @Override
  protected void stopTakingWork() {
    recurringLoop.stop();
    if (workerProcess != null) {
      workerProcess.dispatcher.wake();
    }
  }

  @Override
  public boolean closeIfIdle() {
    return limiter.isClosed() || limiter.closeIfIdle(0, consumer::isIdle);
  }

  @Override
  public void beforeStop(boolean finished) {
    if (!finished && workerProcess != null) {
      workerProcess.dispatcher.claimed.takeBackAll();
    }
  }

  /** A stored job runs again elsewhere, and submitted work does not. */
  @Override
  public boolean isLostWithProcess(Attempt attempt) {
    return attempt instanceof SingleAttempt;
  }

  @Override
  public void afterStop() {
    limiter.close();
    dropWaiting(() -> {});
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

  private final class Hooks implements DispatcherHooks {
    @Override
    public void stopCancelled(JobRow row) {
      if (workerProcess != null) {
        workerProcess.dispatcher.claimed.stopCancelled(row);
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
}
