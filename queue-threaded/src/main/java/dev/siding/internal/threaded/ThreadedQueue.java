package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.config.Setting;
import dev.siding.internal.dispatch.WorkerGroups;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.enqueue.AtomicPush;
import dev.siding.internal.enqueue.NewJob;
import dev.siding.internal.recurring.RecurringJobs;
import dev.siding.internal.support.Log;
import dev.siding.internal.worker.AfterCommitPush;
import dev.siding.internal.worker.Pool;
import dev.siding.internal.worker.RecurringJobLoop;
import dev.siding.internal.worker.Submissions;
import dev.siding.internal.worker.Task;
import dev.siding.internal.worker.WorkerQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.HostTransaction;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;

/** The threaded backend: jobs wait in memory, and workers in this process run them. */
final class ThreadedQueue extends WorkerQueue {
  private final MemoryDispatcher dispatcher;
  private final Submissions submissions;
  private final RecurringJobLoop recurringLoop;
  private final List<Pool<Task>> pools;
  private final AfterCommitPush afterCommit;
  private final BiFunction<Job, JobOptions, Job> route = this::route;

  private ThreadedQueue(BackendContext context, InstantSource wall) {
    super(context, null);
    Settings settings = context.settings();
    WorkerGroups groups = WorkerGroups.of(settings);
    if (groups.workers() == 0) {
      throw settings.invalid(
          Setting.WORKERS,
          "is 0, so nothing would run the threaded backend's jobs. Give it workers, or choose a"
              + " stored backend");
    }
    pools = groups.sizes().stream().map(this::addPool).toList();
    dispatcher = new MemoryDispatcher(config, groups, pools, limiter, wall);
    afterCommit = new AfterCommitPush(dispatcher.engine, dispatcher.entrance);
    // Submitted work starts its pool, and must not start jobs before a host is ready for them.
    submissions =
        submissionsOn(
            host.equals(HostIntegration.NONE)
                ? pools.stream().filter(pool -> pool.size > 0).findFirst().orElseThrow()
                : addPool(groups.workers()));
    RecurringJobs schedules =
        new RecurringJobs(
            dispatcher.engine,
            0,
            context.schedules(),
            (job, writer) ->
                interceptors.accept(
                    job,
                    JobOptions.defaults(),
                    (same, options) -> {
                      NewJob newJob = dispatcher.entrance.draft(job, options);
                      dispatcher.entrance.write(List.of(newJob), any -> writer.accept(newJob));
                      return newJob;
                    }));
    recurringLoop =
        new RecurringJobLoop(schedules, Duration.ofSeconds(1), dispatcher::followWallClock);
  }

  static Queue start(BackendContext context, InstantSource wall) {
    ThreadedQueue queue = new ThreadedQueue(context, wall);

    queue.startWhenReady(
        () -> {
          queue.pools.forEach(Pool::start);
          queue.recurringLoop.start();
        },
        !context.schedules().isEmpty());
    queue.hook.installIfWanted(context.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    interceptors.accept(job, JobOptions.defaults(), route);
  }

  private Job route(Job job, JobOptions options) {
    if (dispatcher.fastPath.takes(options) && host.transaction() == null) {
      dispatcher.fastPath.push(job, options);
    } else {
      pushRow(job, options);
    }
    return job;
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return interceptors.accept(
        job, options, (same, chosen) -> dispatcher.engine.handle(pushRow(job, chosen)));
  }

  @CanIgnoreReturnValue
  private NewJob pushRow(Job job, JobOptions options) {
    NewJob newJob = dispatcher.entrance.draft(job, options);
    write(List.of(newJob));
    return newJob;
  }

  private void write(List<NewJob> newJobs) {
    HostTransaction open = host.transaction();
    if (open == null) {
      dispatcher.entrance.write(newJobs);
    } else {
      dispatcher.entrance.check(newJobs);
      open.atEnd(afterCommit, newJobs);
    }
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    if (host.transaction() == null) {
      new BulkPush(dispatcher, requireNonNull(jobs, "jobs")).feed(jobs, interceptors);
    } else {
      pushAtomically(together -> jobs.forEach(together::push));
    }
  }

  @Override
  public Queue within(Connection transaction) {
    throw new UnsupportedOperationException(
        "The threaded backend does not support within(connection): its jobs would run even after a"
            + " rollback. Push after the commit, or keep jobs in that database.");
  }

  @Override
  public Engine engine() {
    return dispatcher.engine;
  }

  @Override
  public AtomicPush.Doorway doorway() {
    return dispatcher.entrance.writing(this::write);
  }

  @Override
  public Submissions submissions() {
    return submissions;
  }

  @Override
  public void beginClosing() {
    recurringLoop.stop();
    dispatcher.beginClosing();
  }

  @Override
  public boolean closeIfIdle() {
    return dispatcher.closeIfQuiet(drain::allIdle);
  }

  @Override
  public void stop(boolean quiet) {
    limiter.close();
    dispatcher.abandon();
    stopPools();
    if (!quiet) {
      drain.interruptRunning(attempt -> true);
    }
    sweepRoom(dispatcher::reportNotRun);
    long notRun = dispatcher.reportNotRun();
    if (notRun > 0) {
      Log.warn("The queue closed with " + notRun + (notRun == 1 ? " job" : " jobs") + " not run.");
    }
  }
}
