package dev.siding.internal.worker;

import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.config.Setting;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.submit.QueueExecutor;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Waits;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the threaded and the stored backends share: a consumer, a capacity, and how they close. */
public abstract class WorkerQueue implements Queue, ShutdownSteps {
  private static final BackendConsumer.Factory THREADED_CONSUMERS =
      ServiceLoader.load(BackendConsumer.Factory.class, WorkerQueue.class.getClassLoader())
          .findFirst()
          .orElseThrow();

  protected final HostIntegration host;
  protected final ExecutionConfig config;
  protected final CapacityLimiter limiter;
  protected final BackendConsumer consumer;

  /** Whether the workers have been started, which a host may put off. */
  protected volatile boolean started;

  protected WorkerQueue(BackendContext context, @Nullable Duration defaultShutdownTimeout) {
    Duration timeout =
        context.settings().find(Setting.SHUTDOWN_TIMEOUT).orElse(defaultShutdownTimeout);
    host = context.host();
    config = new ExecutionConfig(this, context);
    limiter = new CapacityLimiter(context.settings(), this);
    consumer = THREADED_CONSUMERS.create(context, config, this, timeout);
  }

  protected abstract Engine engine();

  protected abstract Enqueuer enqueuer();

  protected abstract Submissions submissions();

  /** Called by each thread that calls close(). */
  protected abstract void stopTakingWork();

  /** {@code keepsAlive} is as in {@link HostIntegration#whenReady}. */
  protected final void startWhenReady(Runnable start, boolean keepsAlive, Settings settings) {
    host.whenReady(() -> startUnlessClosing(start), keepsAlive);
    consumer.installHook(settings);
  }

  private synchronized void startUnlessClosing(Runnable start) {
    if (!config.closing) {
      start.run();
      started = true;
    }
  }

  protected final Submissions submissionsOn(WorkerGroup group) {
    return new Submissions(config, limiter, consumer, group);
  }

  @Override
  public void push(Job job) {
    enqueuer().push(job);
  }

  @Override
  public final JobHandle push(Job job, JobOptions options) {
    return enqueuer().push(job, options);
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    enqueuer().pushAll(jobs);
  }

  @Override
  public final void pushAtomically(Consumer<Queue> pushes) {
    enqueuer().pushAtomically(pushes);
  }

  @Override
  public final Batch pushBatch(Consumer<Batch.Contents> pushes) {
    return enqueuer().pushBatch(pushes);
  }

  @Override
  public final <T> CompletableFuture<T> submit(Callable<T> work) {
    return submissions().submit(work, engine().interceptors);
  }

  @Override
  public final Executor asExecutor() {
    return new QueueExecutor(this, config.failures);
  }

  @Override
  public final Optional<JobHandle> find(String id) {
    return engine().admin.find(id);
  }

  @Override
  public final Optional<Batch> findBatch(String id) {
    return engine().admin.findBatch(id);
  }

  @Override
  public final QueueAdmin admin() {
    return engine().admin;
  }

  @Override
  public final void awaitClose() {
    consumer.awaitClose();
  }

  @Override
  public final void close() {
    consumer.close();
  }

  @Override
  public final boolean beginShutdown() {
    limiter.beginClosing();
    synchronized (this) {
      config.closing = true;
    }
    stopTakingWork();
    return started;
  }

  /**
   * Repeats until nothing is counted, since a push let in just before the close may be on its way.
   */
  protected final void dropWaiting(Runnable dropJobs) {
    long deadline = SystemClock.nanos() + CapacityLimiter.LOST_PUSH.toNanos();
    do {
      submissions().dropWaiting();
      dropJobs.run();
    } while (!limiter.isEmpty() && Waits.pause(deadline));
  }
}
