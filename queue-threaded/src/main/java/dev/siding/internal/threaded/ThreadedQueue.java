package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.Log;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.Schedules;
import java.sql.Connection;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiFunction;

/** The threaded backend: jobs wait in memory, and workers in this process run them. */
final class ThreadedQueue extends EngineQueue {
  private final Desk desk;
  private final Submissions submissions;
  private final Ticker ticker;
  private final BiFunction<Job, JobOptions, Job> route = this::route;

  private ThreadedQueue(Setup setup, InstantSource wall) {
    super(setup, null);
    Settings settings = setup.settings();
    Crews crews = Crews.of(settings);
    if (crews.workers() == 0) {
      throw settings.invalid(
          Setting.WORKERS,
          "is 0, so nothing would run the threaded backend's jobs. Give it workers, or choose a"
              + " stored backend");
    }
    List<Pool<Task>> pools = crews.sizes().stream().map(this::addPool).toList();
    desk = new Desk(runner, crews, pools, room, wall);
    submissions =
        submissionsOn(pools.stream().filter(pool -> pool.size > 0).findFirst().orElseThrow());
    Schedules schedules =
        new Schedules(
            desk.engine,
            0,
            setup.schedules(),
            (job, writer) ->
                intake.accept(
                    job,
                    JobOptions.defaults(),
                    (same, options) -> {
                      Draft draft = desk.draft(job, options);
                      desk.write(List.of(draft), any -> writer.accept(draft));
                      return draft;
                    }));
    ticker = new Ticker(schedules, Duration.ofSeconds(1), desk::followWallClock);
    pools.forEach(Pool::start);
  }

  static Queue start(Setup setup, InstantSource wall) {
    ThreadedQueue queue = new ThreadedQueue(setup, wall);

    queue.hook.installIfWanted(setup.settings());
    queue.ticker.start();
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
  public Queue within(Connection transaction) {
    throw new UnsupportedOperationException(
        "The threaded backend does not support within(connection): its jobs would run even after a"
            + " rollback. Push after the commit, or keep jobs in that database.");
  }

  @Override
  Engine engine() {
    return desk.engine;
  }

  @Override
  Gathering.Doorway doorway() {
    return desk;
  }

  @Override
  Submissions submissions() {
    return submissions;
  }

  @Override
  void beginClosing() {
    ticker.stop();
    desk.beginClosing();
  }

  @Override
  boolean closeIfQuiet() {
    return desk.closeIfQuiet(drain::allIdle);
  }

  @Override
  void stop(boolean quiet) {
    room.close();
    desk.abandon();
    stopPools();
    if (!quiet) {
      drain.interruptRunning(attempt -> true);
    }
    sweepRoom(desk::reportLeftovers);
    long notRun = desk.reportLeftovers();
    if (notRun > 0) {
      Log.urgent(
          "The queue closed with " + notRun + (notRun == 1 ? " job" : " jobs") + " not run.");
    }
  }
}
