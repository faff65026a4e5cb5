package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.Intake;
import dev.siding.internal.Log;
import dev.siding.internal.Once;
import dev.siding.internal.QueueExecutor;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.ShutdownHook;
import dev.siding.internal.Waits;
import dev.siding.internal.engine.Admin;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Runner;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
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
  private final Desk desk;
  private final Submissions submissions;
  private final BiFunction<Job, JobOptions, Job> route = this::route;

  private ThreadedQueue(Setup setup, InstantSource wall) {
    Settings settings = setup.settings();
    Crews crews = Crews.of(settings);
    if (crews.workers() == 0) {
      throw settings.invalid(
          Setting.WORKERS,
          "is 0, so nothing would run the threaded backend's jobs. Give it workers, or choose a"
              + " stored backend");
    }
    Threads threads = new Threads(setup);
    Runner runner = new Runner(this, setup);
    crews.sizes().forEach(size -> pools.add(Pool.ofTasks(threads, size)));
    shutdownTimeout = settings.find(Setting.SHUTDOWN_TIMEOUT).orElse(null);
    intake = new Intake(setup.pushInterceptors());
    room = new Room(settings, threads);
    desk = new Desk(runner, crews, List.copyOf(pools), room, wall);
    Pool<Task> first = pools.stream().filter(pool -> pool.size > 0).findFirst().orElseThrow();
    Spares spares = new Spares(first);
    pools.add(spares.spares);
    submissions = new Submissions(runner, room, first, spares);
  }

  static Queue start(Setup setup, InstantSource wall) {
    ThreadedQueue queue = new ThreadedQueue(setup, wall);
    queue.pools.forEach(Pool::start);
    queue.hook.installIfWanted(setup.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    intake.accept(job, JobOptions.defaults(), route);
  }

  private Job route(Job job, JobOptions options) {
    if (desk.lane.takes(options)) {
      desk.lane.push(job, options);
    } else {
      desk.push(List.of(job), options);
    }
    return job;
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return intake.accept(
        job, options, (same, chosen) -> desk.engine.handle(desk.push(List.of(job), chosen)));
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    new ListPush(desk, requireNonNull(jobs, "jobs")).feed(jobs, intake);
  }

  @Override
  public <T> CompletableFuture<T> submit(Callable<T> work) {
    return submissions.submit(work, intake);
  }

  @Override
  public Executor asExecutor() {
    return new QueueExecutor(this, desk.engine.runner.failures);
  }

  @Override
  public Optional<JobHandle> find(String id) {
    return desk.engine.find(id);
  }

  @Override
  public QueueAdmin admin() {
    return new Admin(desk.engine);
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
    desk.beginClosing();
    boolean quiet =
        drain.await(() -> room.isClosed() || desk.closeIfQuiet(drain::allIdle), shutdownTimeout);
    stopping.run(() -> stop(quiet));
    hook.remove();
  }

  private void stop(boolean quiet) {
    room.close();
    desk.abandon();
    pools.forEach(Pool::stopNow);
    if (!quiet) {
      drain.interruptRunning();
    }
    // A push that was let in just before the close may not have reached its place yet.
    long deadline = System.nanoTime() + Room.LOST_PUSH.toNanos();
    long notRun;
    do {
      submissions.dropWaiting();
      notRun = desk.reportLeftovers();
    } while (!room.isEmpty() && Waits.pause(deadline));
    if (notRun > 0) {
      Log.urgent(
          "The queue closed with " + notRun + (notRun == 1 ? " job" : " jobs") + " not run.");
    }
  }
}
