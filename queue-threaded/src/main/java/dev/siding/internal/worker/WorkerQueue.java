package dev.siding.internal.worker;

import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.admin.EngineAdmin;
import dev.siding.internal.bootstrap.Once;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.bootstrap.ShutdownHook;
import dev.siding.internal.config.Setting;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.support.QueueExecutor;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Waits;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the threaded and stored backends share: their threads, their door, and the steps of closing.
 */
public abstract class WorkerQueue implements Queue {
  private final List<Pool<Task>> pools = new CopyOnWriteArrayList<>();
  private final Once stopping = new Once();
  private final WorkerThreads threads;
  private final @Nullable Duration shutdownTimeout;

  public final Drain drain = new Drain(pools);
  public final ShutdownHook hook = new ShutdownHook(this::close);
  public final HostIntegration host;
  public final ExecutionConfig config;
  public final PushInterceptors interceptors;
  public final CapacityLimiter limiter;

  /** Whether the workers have been started, which a host may put off. */
  public volatile boolean started;

  public WorkerQueue(BackendContext context, @Nullable Duration defaultShutdownTimeout) {
    threads = new WorkerThreads(context);
    host = context.host();
    shutdownTimeout =
        context.settings().find(Setting.SHUTDOWN_TIMEOUT).orElse(defaultShutdownTimeout);
    config = new ExecutionConfig(this, context);
    interceptors = new PushInterceptors(context);
    limiter = new CapacityLimiter(context.settings(), threads);
  }

  public abstract Engine engine();

  public abstract Submissions submissions();

  public abstract AtomicPush.Doorway doorway();

  /** Called by each thread that calls close(). */
  public abstract void beginClosing();

  /** Closes the room if nothing runs, and nothing more will. */
  public abstract boolean closeIfIdle();

  /** The last step, run once. If not {@code quiet}, closing has run out of time. */
  public abstract void stop(boolean quiet);

  public final void startWhenReady(Runnable start, boolean standing) {
    host.whenReady(() -> startUnlessClosing(start), standing);
  }

  private synchronized void startUnlessClosing(Runnable start) {
    if (!config.closing) {
      start.run();
      started = true;
    }
  }

  public final Pool<Task> addPool(int size) {
    Pool<Task> pool = Pool.ofTasks(threads, size);
    pools.add(pool);
    return pool;
  }

  public final Submissions submissionsOn(Pool<Task> pool) {
    Spares spares = new Spares(pool);
    pools.add(spares.spares);
    return new Submissions(config, limiter, pool, spares);
  }

  public final void stopPools() {
    pools.forEach(Pool::stopNow);
  }

  /**
   * Sweeps until the room is empty, since a push let in just before the close may still be on its
   * way.
   */
  public final void sweepRoom(Runnable sweep) {
    long deadline = SystemClock.nanos() + CapacityLimiter.LOST_PUSH.toNanos();
    do {
      submissions().dropWaiting();
      sweep.run();
    } while (!limiter.isEmpty() && Waits.pause(deadline));
  }

  @Override
  public final <T> CompletableFuture<T> submit(Callable<T> work) {
    return submissions().submit(work, interceptors);
  }

  @Override
  public final Executor asExecutor() {
    return new QueueExecutor(this, config.failures);
  }

  @Override
  public final Optional<JobHandle> find(String id) {
    return engine().find(id);
  }

  @Override
  public final void pushAtomically(Consumer<Queue> pushes) {
    new AtomicPush(engine(), interceptors, doorway()).atomically(pushes);
  }

  @Override
  public final Batch pushBatch(Consumer<Batch.Contents> pushes) {
    return new AtomicPush(engine(), interceptors, doorway()).batch(pushes);
  }

  @Override
  public final Optional<Batch> findBatch(String id) {
    return engine().findBatch(id);
  }

  @Override
  public final QueueAdmin admin() {
    return new EngineAdmin(engine());
  }

  @Override
  public final void awaitClose() {
    stopping.await();
  }

  @Override
  public final void close() {
    if (stopping.isDone() || stopping.isRunningHere()) {
      return;
    }
    limiter.beginClosing();
    synchronized (this) {
      config.closing = true;
    }
    beginClosing();
    boolean quiet =
        started && drain.await(() -> limiter.isClosed() || closeIfIdle(), shutdownTimeout);
    stopping.run(() -> stop(quiet));
    config.failures.flush();
    hook.remove();
  }
}
