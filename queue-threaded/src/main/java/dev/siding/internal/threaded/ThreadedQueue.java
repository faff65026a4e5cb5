package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.bootstrap.PushInterceptors;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.Enqueuer;
import dev.siding.internal.support.Log;
import dev.siding.internal.worker.RecurringJobLoop;
import dev.siding.internal.worker.Submissions;
import dev.siding.internal.worker.WorkerGroup;
import dev.siding.internal.worker.WorkerQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;

/** The threaded backend: jobs wait in memory, and a {@code ThreadedConsumer} runs them. */
final class ThreadedQueue extends WorkerQueue {
  private final List<WorkerGroup> workers;
  private final MemoryDispatcher dispatcher;
  private final MemoryPushTarget target;
  private final PushInterceptors interceptors;
  private final Enqueuer enqueuer;
  private final Submissions submissions;
  private final RecurringJobLoop recurringLoop;
  private final BiFunction<Job, JobOptions, Job> route = this::route;

  private ThreadedQueue(BackendContext context, InstantSource wall) {
    super(context, null);
    Settings settings = context.settings();
    WorkerAllocation allocation = WorkerAllocation.of(settings);
    if (allocation.workers() == 0) {
      throw settings.invalid(
          Setting.WORKERS,
          "is 0, so nothing would run the threaded backend's jobs. Give it workers, or choose a"
              + " stored backend");
    }
    workers = allocation.sizes().stream().map(consumer::addGroup).toList();
    dispatcher = new MemoryDispatcher(context, config, allocation, workers, limiter, wall);
    target = new MemoryPushTarget(dispatcher, allocation, limiter, host);
    interceptors = dispatcher.engine.interceptors;
    enqueuer = dispatcher.engine.enqueuer(target);
    // Submitted work starts its workers, and must not start jobs before a host is ready for them.
    submissions =
        submissionsOn(
            host.delaysStart()
                ? consumer.addGroup(allocation.workers())
                : workers.stream().filter(group -> group.size > 0).findFirst().orElseThrow());
    recurringLoop =
        new RecurringJobLoop(
            dispatcher.engine.recurringJobs(enqueuer, 0, context.schedules()),
            Duration.ofSeconds(1),
            dispatcher::followWallClock);
  }

  static Queue start(BackendContext context, InstantSource wall) {
    ThreadedQueue queue = new ThreadedQueue(context, wall);
    queue.startWhenReady(queue::startWorkers, !context.schedules().isEmpty(), context.settings());
    return queue;
  }

  private void startWorkers() {
    workers.forEach(consumer::startWorkers);
    recurringLoop.start();
  }

  /** With no handle to return, a plain job needs no row. */
  @Override
  public void push(Job job) {
    interceptors.accept(job, JobOptions.defaults(), route);
  }

  private Job route(Job job, JobOptions options) {
    if (dispatcher.fastPath.takes(options) && host.transaction() == null) {
      dispatcher.fastPath.push(job, options);
    } else {
      enqueuer.pushIntercepted(job, options);
    }
    return job;
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    if (host.transaction() == null) {
      new BulkPush(dispatcher.fastPath, target, requireNonNull(jobs, "jobs"))
          .feed(jobs, interceptors);
    } else {
      enqueuer.pushAll(jobs);
    }
  }

  @Override
  public Queue within(Connection transaction) {
    throw new UnsupportedOperationException(
        "The threaded backend does not support within(connection): its jobs would run even after a"
            + " rollback. Push after the commit, or keep jobs in that database.");
  }

  @Override
  protected Engine engine() {
    return dispatcher.engine;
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
    dispatcher.beginClosing();
  }

  @Override
  public boolean closeIfIdle() {
    return limiter.isClosed() || dispatcher.closeIfIdle(consumer::isIdle);
  }

  @Override
  public void beforeStop(boolean finished) {
    limiter.close();
    dispatcher.abandon();
  }

  @Override
  public void afterStop() {
    dropWaiting(dispatcher::reportNotRun);
    long notRun = dispatcher.reportNotRun();
    if (notRun > 0) {
      Log.warn("The queue closed with " + notRun + (notRun == 1 ? " job" : " jobs") + " not run.");
    }
  }
}
