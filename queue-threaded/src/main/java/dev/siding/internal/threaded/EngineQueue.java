package dev.siding.internal.threaded;

import dev.siding.Batch;
import dev.siding.JobHandle;
import dev.siding.Queue;
import dev.siding.QueueAdmin;
import dev.siding.internal.Host;
import dev.siding.internal.Intake;
import dev.siding.internal.Once;
import dev.siding.internal.QueueExecutor;
import dev.siding.internal.Setting;
import dev.siding.internal.Setup;
import dev.siding.internal.ShutdownHook;
import dev.siding.internal.Waits;
import dev.siding.internal.engine.Admin;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.engine.Gathering;
import dev.siding.internal.engine.Runner;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the threaded and stored backends share: their threads, their door, and the steps of closing.
 */
abstract class EngineQueue implements Queue {
  private final List<Pool<Task>> pools = new CopyOnWriteArrayList<>();
  private final Once stopping = new Once();
  private final Threads threads;
  private final @Nullable Duration shutdownTimeout;

  final Drain drain = new Drain(pools);
  final ShutdownHook hook = new ShutdownHook(this::close);
  final Host host;
  final Runner runner;
  final Intake intake;
  final Room room;

  /** Whether the workers have been started, which a host may put off. */
  volatile boolean started;

  EngineQueue(Setup setup, @Nullable Duration defaultShutdownTimeout) {
    threads = new Threads(setup);
    host = setup.host();
    shutdownTimeout =
        setup.settings().find(Setting.SHUTDOWN_TIMEOUT).orElse(defaultShutdownTimeout);
    runner = new Runner(this, setup);
    intake = new Intake(setup);
    room = new Room(setup.settings(), threads);
  }

  abstract Engine engine();

  abstract Submissions submissions();

  abstract Gathering.Doorway doorway();

  /** Called by each thread that calls close(). */
  abstract void beginClosing();

  /** Closes the room if nothing runs, and nothing more will. */
  abstract boolean closeIfQuiet();

  /** The last step, run once. If not {@code quiet}, closing has run out of time. */
  abstract void stop(boolean quiet);

  final void startWhenReady(Runnable start, boolean standing) {
    host.whenReady(() -> startUnlessClosing(start), standing);
  }

  private synchronized void startUnlessClosing(Runnable start) {
    if (!runner.closing) {
      start.run();
      started = true;
    }
  }

  final Pool<Task> addPool(int size) {
    Pool<Task> pool = Pool.ofTasks(threads, size);
    pools.add(pool);
    return pool;
  }

  final Submissions submissionsOn(Pool<Task> pool) {
    Spares spares = new Spares(pool);
    pools.add(spares.spares);
    return new Submissions(runner, room, pool, spares);
  }

  final void stopPools() {
    pools.forEach(Pool::stopNow);
  }

  /**
   * Sweeps until the room is empty, since a push let in just before the close may still be on its
   * way.
   */
  final void sweepRoom(Runnable sweep) {
    long deadline = System.nanoTime() + Room.LOST_PUSH.toNanos();
    do {
      submissions().dropWaiting();
      sweep.run();
    } while (!room.isEmpty() && Waits.pause(deadline));
  }

  @Override
  public final <T> CompletableFuture<T> submit(Callable<T> work) {
    return submissions().submit(work, intake);
  }

  @Override
  public final Executor asExecutor() {
    return new QueueExecutor(this, runner.failures);
  }

  @Override
  public final Optional<JobHandle> find(String id) {
    return engine().find(id);
  }

  @Override
  public final void pushAtomically(Consumer<Queue> pushes) {
    new Gathering(engine(), intake, doorway()).atomically(pushes);
  }

  @Override
  public final Batch pushBatch(Consumer<Batch.Contents> pushes) {
    return new Gathering(engine(), intake, doorway()).batch(pushes);
  }

  @Override
  public final Optional<Batch> findBatch(String id) {
    return engine().findBatch(id);
  }

  @Override
  public final QueueAdmin admin() {
    return new Admin(engine());
  }

  @Override
  public final void awaitClose() {
    stopping.await();
  }

  @Override
  public final void close() {
    if (stopping.isDone() || stopping.isRunningHere()) {
      return;
    }
    room.beginClosing();
    synchronized (this) {
      runner.closing = true;
    }
    beginClosing();
    boolean quiet =
        started && drain.await(() -> room.isClosed() || closeIfQuiet(), shutdownTimeout);
    stopping.run(() -> stop(quiet));
    runner.failures.flush();
    hook.remove();
  }
}
