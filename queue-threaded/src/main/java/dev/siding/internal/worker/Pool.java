package dev.siding.internal.worker;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.threaded.FastPathJobs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Workers that block on one queue. */
public final class Pool<T> {
  private static final long LONGEST_PAUSE_MILLIS = 500;

  private static final long NAP_NANOS = 50_000;

  private enum Phase {
    OPEN,
    STOP_WHEN_EMPTY,
    STOP_NOW
  }

  public final BlockingQueue<T> source;
  final WorkerThreads threads;
  public final int size;

  private final BiConsumer<T, Worker> action;
  private final List<Worker> workers = new CopyOnWriteArrayList<>();
  private final AtomicBoolean sourceFailing = new AtomicBoolean();
  private final ReentrantLock front = new ReentrantLock();
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile long lastRush = SystemClock.nanos();
  private volatile Phase phase = Phase.OPEN;

  Pool(BlockingQueue<T> source, BiConsumer<T, Worker> action, WorkerThreads threads, int size) {
    this.source = source;
    this.action = action;
    this.threads = threads;
    this.size = size;
  }

  static Pool<Task> ofTasks(WorkerThreads threads, int size) {
    return new Pool<>(
        new LinkedBlockingQueue<>(), (task, worker) -> worker.run(task), threads, size);
  }

  /** Starts the workers, unless that has been done. */
  public void start() {
    if (!started.get() && started.compareAndSet(false, true)) {
      threads.start(this::startAll);
    }
  }

  private void startAll() {
    try {
      for (int i = 0; i < size; i++) {
        startWorker(null);
      }
    } catch (RuntimeException | Error e) {
      stopNow();
      // Whoever asks next must hear of it too, or would wait for workers that never come.
      started.set(false);
      throw e;
    }
  }

  /** Lets another thread do the work of one that will not come back before the queue has closed. */
  void replace(Worker worker) {
    addWorker(worker.task() instanceof FastPathJobs list ? list : null);
  }

  /** {@code inherited} is what the worker does first. */
  void addWorker(@Nullable Task inherited) {
    threads.start(() -> startWorker(inherited));
  }

  private void startWorker(@Nullable Task inherited) {
    Worker worker = new Worker(this, inherited);
    workers.add(worker);
    try {
      worker.thread.start();
    } catch (RuntimeException | Error e) {
      workers.remove(worker);
      throw e;
    }
  }

  /** Only a pool of spares forgets its workers, since it would gather them without end. */
  void retire(Worker worker) {
    if (size == 0) {
      workers.remove(worker);
    }
  }

  boolean isStopped() {
    return phase == Phase.STOP_NOW;
  }

  public List<Worker> workers() {
    return workers;
  }

  void stopWhenEmpty() {
    enter(Phase.STOP_WHEN_EMPTY);
  }

  public void stopNow() {
    enter(Phase.STOP_NOW);
  }

  private synchronized void enter(Phase next) {
    if (phase != Phase.STOP_NOW) {
      phase = next;
    }
    workers.forEach(Worker::wakeIfIdle);
  }

  boolean hasStopped() {
    // Counted first: a replacement is added before the one it replaces is excused.
    int count = workers.size();
    return workers.stream().allMatch(worker -> worker.excused || !worker.thread.isAlive())
        && workers.size() == count;
  }

  /** A worker's whole life. Nothing that is thrown ends it. */
  void consume(Worker worker) {
    long pauseMillis = 1;
    long streak = 0;
    boolean woken = false;
    while (phase != Phase.STOP_NOW) {
      T item;
      try {
        boolean stopping = phase != Phase.OPEN;
        item = source.poll();
        if (item == null) {
          if (stopping) {
            return;
          }
          boolean rushed = streak > 1;
          streak = 0;
          item =
              requireNonNull(
                  worker.idle(() -> phase == Phase.OPEN, () -> take(rushed)),
                  "take() returned null");
        }
        streak++;
      } catch (Throwable broken) {
        // An interrupt is a call to look again, unless the source gives nothing else.
        if (broken instanceof InterruptedException && (!woken || phase != Phase.OPEN)) {
          woken = true;
          continue;
        }
        if (!sourceFailing.getAndSet(true)) {
          Log.error(
              "The job source "
                  + source.getClass().getName()
                  + " failed. It is asked again until it gives a job.",
              broken);
        }
        if (phase != Phase.OPEN && pauseMillis >= LONGEST_PAUSE_MILLIS) {
          return;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(pauseMillis));
        pauseMillis = Math.min(pauseMillis * 2, LONGEST_PAUSE_MILLIS);
        continue;
      }
      woken = false;
      if (pauseMillis > 1) {
        pauseMillis = 1;
        sourceFailing.set(false);
      }
      try {
        action.accept(item, worker);
      } catch (Throwable unexpected) {
        worker.survive(unexpected);
      }
    }
  }

  /**
   * One idle worker at a time blocks on the source. If jobs have been arriving faster than they
   * ran, it naps first: waking a thread for each would cost the pusher ten times the push.
   */
  private @Nullable T take(boolean rushed) throws InterruptedException {
    lastRush = rushed ? SystemClock.nanos() : lastRush;
    front.lockInterruptibly();
    try {
      if (SystemClock.nanos() - lastRush < NAP_NANOS * 4) {
        LockSupport.parkNanos(NAP_NANOS);
      }
      return source.take();
    } finally {
      front.unlock();
    }
  }
}
