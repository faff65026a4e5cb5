package dev.siding.internal.threaded;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.Batch;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.Queue;
import dev.siding.internal.Intake;
import dev.siding.internal.OpenTransaction;
import dev.siding.internal.Setting;
import dev.siding.internal.Setup;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Draft;
import dev.siding.internal.engine.Driver;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.IdBlocks;
import dev.siding.internal.engine.Leases;
import dev.siding.internal.engine.OnlyAttempt;
import dev.siding.internal.engine.QueueView;
import dev.siding.internal.engine.Schedules;
import dev.siding.internal.store.Codec;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A queue on a {@link SharedStore}: the same engine and threads, whichever store it is. */
public final class StoredQueue extends EngineQueue {
  private final SharedStore store;
  private final Engine engine;
  private final IdBlocks ids;
  private final Committer committer;
  private final Announcer announcer;
  private final Submissions submissions;
  private final Ticker ticker;
  private final @Nullable Workforce workforce;
  private final @Nullable DataSource dataSource;

  private final Withholding withholding;
  private final Joined joined;

  private StoredQueue(Setup setup, SharedStore store, Codec codec) {
    super(setup, Duration.ofSeconds(25));
    Crews crews = Crews.of(setup.settings());
    this.store = store;
    engine = new Engine(store, codec, runner, new StoredDriver());
    ids = new IdBlocks(store);
    committer = new Committer(engine, Setting.pushTimeout(setup.settings()));
    announcer = new Announcer(store, ids.process());
    dataSource = setup.dataSource();
    withholding = new Withholding(engine, doorway(committer::push));
    joined = new Joined(announcer);
    // Submitted work has threads of its own, since it must run in a process that only pushes.
    submissions =
        submissionsOn(addPool(crews.workers() > 0 ? crews.workers() : Setting.defaultWorkers()));
    workforce =
        crews.workers() == 0
            ? null
            : new Workforce(
                engine,
                new Leases(engine, ids.process(), crews, setup.settings()),
                store,
                crews,
                crews.sizes().stream().map(this::addPool).toList(),
                announcer,
                () -> !room.isEmpty() || joined.isAnyOpen(),
                setup.settings());
    ticker =
        new Ticker(
            new Schedules(
                engine,
                ids.process(),
                setup.schedules(),
                (job, writer) ->
                    pushOne(job, JobOptions.defaults(), drafts -> writer.accept(drafts.get(0)))),
            Collections.min(List.of(Setting.lease(setup.settings()), Duration.ofSeconds(4))),
            () -> {});
    store.listen(announcer);
  }

  /** Takes over the store, and closes it if the queue cannot start. */
  public static Queue start(Setup setup, SharedStore store, Codec codec) {
    try {
      StoredQueue queue = new StoredQueue(setup, store, codec);
      queue.startWhenReady(queue::startWorkers, queue.workforce != null);
      queue.hook.installIfWanted(setup.settings());
      return queue;
    } catch (RuntimeException | Error e) {
      store.close();
      throw e;
    }
  }

  private void startWorkers() {
    if (workforce != null) {
      workforce.start(this::release);
      ticker.start();
    }
  }

  private final class StoredDriver implements Driver {
    @Override
    public void stopCancelled(Row row) {
      if (workforce != null) {
        workforce.dispatcher.stopCancelled(row);
      }
    }

    /** With no workers here, those of another process find it. */
    @Override
    public boolean takesPendingWork() {
      if (workforce != null) {
        workforce.pendingWork.wake();
      }
      return true;
    }
  }

  @Override
  Engine engine() {
    return engine;
  }

  @Override
  Submissions submissions() {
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
  private void route(List<Draft> drafts) {
    OpenTransaction open = host.transaction();
    if (open == null) {
      committer.push(drafts);
      return;
    }
    Connection transaction = dataSource == null ? null : open.connectionTo(dataSource);
    if (transaction == null) {
      open.atEnd(withholding, drafts);
    } else {
      join(transaction, drafts);
      joined.follow(open, drafts);
    }
  }

  private void join(Connection transaction, List<Draft> drafts) {
    try {
      engine.pushWithin(transaction, drafts);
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
    Consumer<List<Draft>> writer =
        drafts -> {
          join(transaction, drafts);
          announcer.expectCommit();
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
        new Gathering(engine, intake, doorway(writer)).atomically(pushes);
      }

      @Override
      public Batch pushBatch(Consumer<Batch.Contents> pushes) {
        return new Gathering(engine, intake, doorway(writer)).batch(pushes);
      }
    };
  }

  @CanIgnoreReturnValue
  private Draft pushOne(Job job, JobOptions options, Consumer<List<Draft>> writer) {
    return intake.accept(
        job,
        options,
        (same, chosen) -> {
          Draft draft = draft(job, chosen);
          write(List.of(draft), writer);
          return draft;
        });
  }

  private void pushMany(Iterable<? extends Job> jobs, Consumer<List<Draft>> writer) {
    JobOptions given = intake.withMdc(JobOptions.defaults());
    List<Draft> drafts = new ArrayList<>();
    for (Job job : jobs) {
      drafts.add(intake.intercept(job, Intake.optionsOf(job, given), this::draft));
    }
    if (!drafts.isEmpty()) {
      write(drafts, writer);
    }
  }

  @Override
  Gathering.Doorway doorway() {
    return doorway(this::route);
  }

  private Gathering.Doorway doorway(Consumer<List<Draft>> writer) {
    return new Gathering.Doorway() {
      @Override
      public Draft draft(Job job, JobOptions options) {
        return StoredQueue.this.draft(job, options);
      }

      @Override
      public void write(List<Draft> drafts) {
        StoredQueue.this.write(drafts, writer);
      }
    };
  }

  private Draft draft(Job job, JobOptions options) {
    return new Draft(ids.next(), engine.encode(job, options));
  }

  /** A push is in the room only while it is being written, so that closing waits for it. */
  private void write(List<Draft> drafts, Consumer<List<Draft>> writer) {
    room.enter(1);
    try {
      writer.accept(drafts);
    } finally {
      room.leave(1);
    }
  }

  @Override
  void beginClosing() {
    ticker.stop();
    if (workforce != null) {
      workforce.dispatcher.wake();
    }
  }

  @Override
  boolean closeIfQuiet() {
    return room.closeIfQuiet(0, drain::allIdle);
  }

  @Override
  void stop(boolean quiet) {
    stopPools();
    if (!quiet) {
      if (workforce != null) {
        workforce.dispatcher.takeBackRunning();
      }
      drain.interruptRunning(attempt -> attempt instanceof OnlyAttempt);
    }
    room.close();
    sweepRoom(() -> {});
    if (workforce == null || !started) {
      release();
    } else {
      workforce.stop();
    }
  }

  private void release() {
    announcer.close();
    store.close();
  }
}
