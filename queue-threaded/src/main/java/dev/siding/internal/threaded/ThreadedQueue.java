package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.Intake;
import dev.siding.internal.Log;
import dev.siding.internal.Mdc;
import dev.siding.internal.Once;
import dev.siding.internal.QueueExecutor;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.ShutdownHook;
import dev.siding.internal.Waits;
import dev.siding.internal.engine.Runner;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The threaded backend: jobs wait in memory, and workers in this process run them. */
final class ThreadedQueue implements Queue {
  private final List<Pool<Task>> pools = new CopyOnWriteArrayList<>();
  private final Drain drain = new Drain(pools);
  private final ShutdownHook hook = new ShutdownHook(this::close);
  private final Once stopping = new Once();
  private final @Nullable Duration shutdownTimeout;
  private final Intake intake;
  private final Room room;
  private final Lane lane;
  private final Submissions submissions;
  private final BiFunction<Job, JobOptions, Job> toLane;

  private ThreadedQueue(Setup setup) {
    Settings settings = setup.settings();
    int workers = settings.find(Setting.WORKERS).orElseGet(Setting::defaultWorkers);
    if (workers == 0) {
      throw settings.invalid(
          Setting.WORKERS,
          "is 0, so nothing would run the threaded backend's jobs. Give it workers, or choose a"
              + " stored backend");
    }
    Threads threads = new Threads(setup);
    Runner runner = new Runner(this, setup);
    Pool<Task> pool = Pool.ofTasks(threads, workers);
    Spares spares = new Spares(pool);
    pools.addAll(List.of(pool, spares.spares));
    shutdownTimeout = settings.find(Setting.SHUTDOWN_TIMEOUT).orElse(null);
    intake = new Intake(setup.pushInterceptors());
    room = new Room(settings, threads);
    lane = new Lane(pool, room, runner);
    submissions = new Submissions(runner, room, pool, spares);
    toLane = lane::push;
  }

  static Queue start(Setup setup) {
    ThreadedQueue queue = new ThreadedQueue(setup);
    queue.pools.forEach(Pool::start);
    queue.hook.installIfWanted(setup.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    intake.intercept(job, Mdc.capture(JobOptions.defaults()), toLane);
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    new ListPush(lane).feed(requireNonNull(jobs, "jobs"), intake);
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    return submissions.submit(work, intake);
  }

  @Override
  public Executor asExecutor() {
    return new QueueExecutor(this, lane.runner.failures());
  }

  @Override
  public void awaitClose() {
    stopping.await();
  }

  @Override
  public void close() {
    if (stopping.isDone() || stopping.isRunningHere()) {
      return;
    }
    room.beginClosing();
    boolean quiet =
        drain.await(() -> room.isClosed() || room.closeIfQuiet(drain::allIdle), shutdownTimeout);
    stopping.run(() -> stop(quiet));
    hook.remove();
  }

  private void stop(boolean quiet) {
    QueueException reason =
        new QueueException("The queue stopped waiting for its jobs as it closed.");
    room.close();
    lane.abandoned = reason;
    pools.forEach(Pool::stopNow);
    if (!quiet) {
      drain.interruptRunning();
    }
    // A push that was let in just before the close may not have reached its lane yet.
    long deadline = System.nanoTime() + Room.LOST_PUSH.toNanos();
    do {
      pools.forEach(pool -> dropAll(pool, reason));
    } while (!room.isEmpty() && Waits.pause(deadline));
    long notRun = lane.takeNotRun();
    if (notRun > 0) {
      Log.urgent("The queue closed with " + notRun + " jobs not run.");
    }
  }

  private static void dropAll(Pool<Task> pool, QueueException reason) {
    for (Worker worker : pool.workers()) {
      if (worker.task() instanceof PlainJobs list) {
        list.drop(reason);
      }
    }
    for (Task task = pool.source.poll(); task != null; task = pool.source.poll()) {
      task.drop(reason);
    }
  }
}
