package dev.siding.internal.threaded;

import com.google.common.primitives.Longs;
import dev.siding.internal.Alarms;
import dev.siding.internal.Log;
import dev.siding.internal.Settings;
import dev.siding.internal.engine.ActivityLog;
import dev.siding.internal.engine.Crews;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.JobRescuer;
import dev.siding.internal.engine.Leases;
import dev.siding.internal.engine.Pruning;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a process that runs a shared store's jobs: workers, dispatcher, heartbeat and
 * janitor.
 */
final class Workforce {
  /** How long the heartbeat listens before it looks whether it should stop. */
  private static final Duration LISTEN = Duration.ofMillis(50);

  /**
   * How often to renew while another's silence is counted, since this process may not live long.
   */
  private static final Duration CLOSE_WATCH = Duration.ofMillis(200);

  final Dispatcher dispatcher;
  final Routine pendingWork;

  private final Leases leases;
  private final JobRescuer rescuer;
  private final SharedStore store;
  private final List<Pool<Task>> pools;
  private final Announcer announcer;
  private final Pruning pruning;
  private final Routine heartbeat;
  private final Routine janitor;
  private final Duration patience;

  private SharedStore.@Nullable Watch watch;
  private @Nullable Future<?> cutOff;
  private final Every renewal;
  private final Every closeWatch = new Every(CLOSE_WATCH);
  private final Every sweep;
  private final Every prune;
  private final Every chart = new Every(Duration.ofSeconds(2));
  private final ActivityLog activity;
  private final AtomicBoolean someoneIsSilent = new AtomicBoolean();
  private volatile boolean countingSilence;
  private boolean sawExpiredLease;
  private boolean saidClosing;

  /** {@code pools} has one pool for each crew. */
  Workforce(
      Engine engine,
      Leases leases,
      SharedStore store,
      Crews crews,
      List<Pool<Task>> pools,
      Announcer announcer,
      BooleanSupplier pushing,
      Settings settings) {
    this.leases = leases;
    this.store = store;
    this.pools = pools;
    this.announcer = announcer;
    rescuer = new JobRescuer(engine, store, leases);
    dispatcher = new Dispatcher(engine, leases, rescuer, crews, pools, store, pushing);
    pendingWork = new PendingWorkLoop(engine.pending).routine;
    pruning = new Pruning(engine, settings);
    patience = leases.lease;
    activity = engine.activity;
    renewal = new Every(leases.interval());
    sweep = new Every(leases.lease);
    prune = new Every(pruning.interval());
    heartbeat =
        new Routine(
            "heartbeat",
            "renew its lease",
            leases.interval().dividedBy(2),
            this::beat,
            this::lastBeat);
    janitor =
        new Routine("janitor", "recover and prune jobs", leases.interval(), this::tidy, () -> {});
    announcer.forwardTo(dispatcher);
  }

  /**
   * {@code release} runs once this process holds no more jobs, which may be after close() returns.
   */
  void start(Runnable release) {
    try {
      beat();
      // Fails if the heartbeat has taken the only connection.
      store.held();
      pools.forEach(Pool::start);
    } catch (RuntimeException | Error e) {
      pools.forEach(Pool::stopNow);
      dropWatch();
      throw e;
    }
    heartbeat.thread.start();
    janitor.thread.start();
    pendingWork.thread.start();
    dispatcher.start(
        () -> {
          retire();
          release.run();
        });
  }

  private long beat() {
    try {
      if (watch == null) {
        // A renewal gives up soon enough to leave time for a new connection before the lease ends.
        watch =
            store.watch(
                Duration.ofMillis(Math.max(1000, Math.min(leases.lease.toMillis() / 3, 60_000))));
        renewal.hasten();
        dispatcher.heardOfChange();
      }
      boolean closing = dispatcher.isShutDownFromOutside();
      if (renewal.isDue() || closing != saidClosing || (countingSilence && closeWatch.isDue())) {
        sawExpiredLease = leases.renew(watch, closing);
        if (sawExpiredLease || countingSilence) {
          someoneIsSilent.set(true);
          janitor.wake();
        }
        saidClosing = closing;
        renewal.done();
        closeWatch.done();
        watchLease();
        dispatcher.wake();
      } else {
        watch
            .await(Duration.ofNanos(Math.min(renewal.nanosLeft(), LISTEN.toNanos())))
            .forEach(announcer::received);
      }
      return 0;
    } catch (RuntimeException e) {
      dropWatch();
      throw e;
    }
  }

  /**
   * A job under a limit is interrupted before its lease can end, so that it never overlaps another.
   */
  private void watchLease() {
    if (cutOff != null) {
      cutOff.cancel(false);
    }
    cutOff = Alarms.after(leases.leftOf(Leases.SAFE_PART), dispatcher::stopLimitedJobs);
  }

  /** Brings the count of another's silence up to date, for the next process to go on from. */
  private void lastBeat() {
    try {
      if (watch != null && (sawExpiredLease || countingSilence)) {
        leases.renew(watch, saidClosing);
        rescuer.recover();
      }
    } catch (StoreException e) {
      // Only the last moments of the count are lost.
    } finally {
      dropWatch();
    }
  }

  private void dropWatch() {
    SharedStore.Watch broken = watch;
    watch = null;
    if (broken != null) {
      broken.close();
    }
  }

  private long tidy() {
    if (someoneIsSilent.getAndSet(false) || sweep.isDue()) {
      countingSilence = rescuer.recover();
      sweep.done();
    }
    if (chart.isDue()) {
      activity.flush(leases.worker);
      chart.done();
    }
    if (prune.isDue()) {
      long start = System.nanoTime();
      if (pruning.step()) {
        // Half of the time at most, so that pruning leaves room for work.
        return System.nanoTime() - start;
      }
      prune.done();
    }
    return Longs.min(sweep.nanosLeft(), prune.nanosLeft(), chart.nanosLeft());
  }

  /** Waits until every outcome so far is written. A job that is still running keeps its lease. */
  void stop() {
    if (!dispatcher.finish(patience)) {
      Log.urgent(
          "The queue closed before it could write every outcome. Those jobs will run again.");
    }
  }

  private void retire() {
    heartbeat.stop();
    janitor.stop();
    pendingWork.stop();
    heartbeat.join(patience);
    janitor.join(patience);
    pendingWork.join(patience);
    if (cutOff != null) {
      cutOff.cancel(false);
    }
    try {
      dispatcher.reconcile();
      leases.resign();
      activity.flush(leases.worker);
    } catch (StoreException e) {
      // The lease runs out by itself.
    }
  }
}
