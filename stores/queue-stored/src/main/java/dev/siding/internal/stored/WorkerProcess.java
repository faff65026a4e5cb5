package dev.siding.internal.stored;

import com.google.common.primitives.Longs;
import dev.siding.internal.dispatch.WorkerAllocation;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.execution.ActivityLog;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.maintenance.JobPruner;
import dev.siding.internal.maintenance.JobRescuer;
import dev.siding.internal.maintenance.Leases;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.support.Exit;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SharedTimer;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.worker.BackendConsumer;
import dev.siding.internal.worker.BackgroundLoop;
import dev.siding.internal.worker.Interval;
import dev.siding.internal.worker.WorkerGroup;
import dev.siding.spi.Settings;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threads of a process that runs a shared store's jobs: workers, dispatcher, heartbeat and
 * maintenance.
 */
final class WorkerProcess {
  /** How long the heartbeat listens before it looks whether it should stop. */
  private static final Duration LISTEN = Duration.ofMillis(50);

  /**
   * How often to renew while another's silence is counted, since this process may not live long.
   */
  private static final Duration CLOSE_WATCH = Duration.ofMillis(200);

  final Dispatcher dispatcher;
  final BackgroundLoop pendingWork;

  private final ExecutionConfig config;
  private final BackendConsumer consumer;
  private final Leases leases;
  private final JobRescuer rescuer;
  private final SharedStore store;
  private final List<WorkerGroup> workerGroups;
  private final Notifier notifier;
  private final JobPruner pruner;
  private final BackgroundLoop heartbeat;
  private final BackgroundLoop maintenance;
  private final Duration stopTimeout;

  private SharedStore.@Nullable Heartbeat connection;
  private @Nullable Future<?> cutOff;
  private final Interval renewal;
  private final Interval closeWatch = new Interval(CLOSE_WATCH);
  private final Interval sweep;
  private final Interval prune;
  private final Interval activityFlush = new Interval(Duration.ofSeconds(2));
  private final ActivityLog activity;
  private final AtomicBoolean someoneIsSilent = new AtomicBoolean();
  private volatile boolean countingSilence;
  private boolean sawExpiredLease;
  private boolean saidClosing;

  WorkerProcess(
      Engine engine,
      long id,
      SharedStore store,
      WorkerAllocation allocation,
      BackendConsumer consumer,
      Notifier notifier,
      BooleanSupplier pushing,
      Settings settings) {
    // A slow name lookup must not hold up the first renewal.
    CompletableFuture<String> name =
        CompletableFuture.supplyAsync(() -> ManagementFactory.getRuntimeMXBean().getName());
    leases = new Leases(engine.repository, id, name, allocation, settings);
    config = engine.config;
    this.store = store;
    this.consumer = consumer;
    this.workerGroups = allocation.sizes().stream().map(consumer::addGroup).toList();
    this.notifier = notifier;
    rescuer = new JobRescuer(engine.repository, config, store, leases);
    dispatcher = new Dispatcher(engine, leases, rescuer, allocation, workerGroups, store, pushing);
    pendingWork = new PendingWorkLoop(engine.pendingWork).loop;
    pruner = new JobPruner(engine.repository, settings);
    stopTimeout = leases.lease;
    activity = engine.activity;
    renewal = new Interval(leases.interval());
    sweep = new Interval(leases.lease);
    prune = new Interval(pruner.interval());
    heartbeat =
        new BackgroundLoop(
            "heartbeat",
            "renew its lease",
            leases.interval().dividedBy(2),
            this::heartbeatStep,
            this::lastHeartbeat);
    maintenance =
        new BackgroundLoop(
            "maintenance", "recover and prune jobs", leases.interval(), this::maintain, () -> {});
    notifier.forwardTo(dispatcher);
  }

  /**
   * {@code release} runs once this process holds no more jobs, which may be after close() returns.
   */
  void start(Runnable release) {
    try {
      heartbeatStep();
      // Fails if the heartbeat has taken the only connection.
      store.runningByWorker();
      workerGroups.forEach(consumer::startWorkers);
    } catch (RuntimeException | Error e) {
      workerGroups.forEach(WorkerGroup::stop);
      closeConnection();
      throw e;
    }
    heartbeat.thread.start();
    maintenance.thread.start();
    pendingWork.thread.start();
    dispatcher.start(
        () -> {
          retire();
          release.run();
        });
  }

  private long heartbeatStep() {
    try {
      if (connection == null) {
        // A renewal gives up soon enough to leave time for a new connection before the lease ends.
        connection =
            store.openHeartbeat(
                Duration.ofMillis(Math.max(1000, Math.min(leases.lease.toMillis() / 3, 60_000))));
        renewal.makeDue();
        dispatcher.onChange();
      }
      // A job that ends its own process is not blameless.
      boolean closing =
          (config.closing || Exit.isJvmExiting()) && !dispatcher.claimed.isAnyEndingProcess();
      if (renewal.isDue() || closing != saidClosing || (countingSilence && closeWatch.isDue())) {
        sawExpiredLease = leases.renew(connection, closing);
        if (sawExpiredLease || countingSilence) {
          someoneIsSilent.set(true);
          maintenance.wake();
        }
        saidClosing = closing;
        renewal.done();
        closeWatch.done();
        watchLease();
        dispatcher.wake();
      } else {
        connection
            .await(Duration.ofNanos(Math.min(renewal.nanosLeft(), LISTEN.toNanos())))
            .forEach(notifier::received);
      }
      return 0;
    } catch (RuntimeException e) {
      closeConnection();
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
    cutOff = SharedTimer.after(leases.leftOf(Leases.SAFE_PART), dispatcher.claimed::stopLimited);
  }

  /** Brings the count of another's silence up to date, for the next process to go on from. */
  private void lastHeartbeat() {
    try {
      if (connection != null && (sawExpiredLease || countingSilence)) {
        leases.renew(connection, saidClosing);
        rescuer.recover();
      }
    } catch (StoreException e) {
      // Only the last moments of the count are lost.
    } finally {
      closeConnection();
    }
  }

  private void closeConnection() {
    SharedStore.Heartbeat broken = connection;
    connection = null;
    if (broken != null) {
      broken.close();
    }
  }

  private long maintain() {
    if (someoneIsSilent.getAndSet(false) || sweep.isDue()) {
      countingSilence = rescuer.recover();
      sweep.done();
    }
    if (activityFlush.isDue()) {
      activity.flush(leases.worker);
      activityFlush.done();
    }
    if (prune.isDue()) {
      long start = SystemClock.nanos();
      if (pruner.step()) {
        // Half of the time at most, so that pruning leaves room for work.
        return SystemClock.nanos() - start;
      }
      prune.done();
    }
    return Longs.min(sweep.nanosLeft(), prune.nanosLeft(), activityFlush.nanosLeft());
  }

  /** Waits until every outcome so far is written. A job that is still running keeps its lease. */
  void stop() {
    if (!dispatcher.finish(stopTimeout)) {
      Log.urgent(
          "The queue closed before it could write every outcome. Those jobs will run again.");
    }
  }

  private void retire() {
    heartbeat.stop();
    maintenance.stop();
    pendingWork.stop();
    heartbeat.join(stopTimeout);
    maintenance.join(stopTimeout);
    pendingWork.join(stopTimeout);
    if (cutOff != null) {
      cutOff.cancel(false);
    }
    try {
      dispatcher.reconcile();
      leases.release();
      activity.flush(leases.worker);
    } catch (StoreException e) {
      // The lease runs out by itself.
    }
  }
}
