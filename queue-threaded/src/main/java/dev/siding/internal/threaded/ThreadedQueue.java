package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.Queue;
import dev.siding.internal.Host;
import dev.siding.internal.Log;
import dev.siding.internal.OpenTransaction;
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
  private final List<Pool<Task>> pools;
  private final Withholding withholding;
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
    pools = crews.sizes().stream().map(this::addPool).toList();
    desk = new Desk(runner, crews, pools, room, wall);
    withholding = new Withholding(desk.engine, desk.entrance);
    // Submitted work starts its pool, and must not start jobs before a host is ready for them.
    submissions =
        submissionsOn(
            host.equals(Host.NONE)
                ? pools.stream().filter(pool -> pool.size > 0).findFirst().orElseThrow()
                : addPool(crews.workers()));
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
                      Draft draft = desk.entrance.draft(job, options);
                      desk.entrance.write(List.of(draft), any -> writer.accept(draft));
                      return draft;
                    }));
    ticker = new Ticker(schedules, Duration.ofSeconds(1), desk::followWallClock);
  }

  static Queue start(Setup setup, InstantSource wall) {
    ThreadedQueue queue = new ThreadedQueue(setup, wall);

    queue.startWhenReady(
        () -> {
          queue.pools.forEach(Pool::start);
          queue.ticker.start();
        },
        !setup.schedules().isEmpty());
    queue.hook.installIfWanted(setup.settings());
    return queue;
  }

  @Override
  public void push(Job job) {
    intake.accept(job, JobOptions.defaults(), route);
  }

  private Job route(Job job, JobOptions options) {
    if (desk.lane.takes(options) && host.transaction() == null) {
      desk.lane.push(job, options);
    } else {
      pushRow(job, options);
    }
    return job;
  }

  @Override
  public JobHandle push(Job job, JobOptions options) {
    return intake.accept(job, options, (same, chosen) -> desk.engine.handle(pushRow(job, chosen)));
  }

  @CanIgnoreReturnValue
  private Draft pushRow(Job job, JobOptions options) {
    Draft draft = desk.entrance.draft(job, options);
    write(List.of(draft));
    return draft;
  }

  private void write(List<Draft> drafts) {
    OpenTransaction open = host.transaction();
    if (open == null) {
      desk.entrance.write(drafts);
    } else {
      desk.entrance.check(drafts);
      open.atEnd(withholding, drafts);
    }
  }

  @Override
  public void pushAll(Iterable<? extends Job> jobs) {
    if (host.transaction() == null) {
      new ListPush(desk, requireNonNull(jobs, "jobs")).feed(jobs, intake);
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
  Engine engine() {
    return desk.engine;
  }

  @Override
  Gathering.Doorway doorway() {
    return desk.entrance.writing(this::write);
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
      Log.warn("The queue closed with " + notRun + (notRun == 1 ? " job" : " jobs") + " not run.");
    }
  }
}
