package dev.siding.internal.threaded;

import dev.siding.JobState;
import dev.siding.internal.dispatch.DueJobPromoter;
import dev.siding.internal.dispatch.JobClaimer;
import dev.siding.internal.dispatch.ReadyQueues;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.internal.store.memory.MonotonicClock;
import dev.siding.internal.support.SharedTimer;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Keeps one timer set for the memory store's next scheduled job. Guarded by the store's lock. */
final class DueTimer {
  /** How soon a jump of the wall clock is noticed, once a job has been pushed for a set time. */
  private static final long WALL_CLOCK_LOOK_MICROS = 1_000_000;

  /** The timer serves every queue in the JVM, and must not wait for one store's lock. */
  static final Executor THREADS =
      Executors.newCachedThreadPool(work -> SharedTimer.daemon("siding-promoter", work));

  private final JobClaimer claimer;
  private final DueJobPromoter promoter;
  private final MemoryStore store;
  private final ReadyQueues readyQueues;
  private final MonotonicClock clock;
  private @Nullable Future<?> timer;
  private long setFor = Long.MAX_VALUE;
  private boolean watchingWallClock;

  DueTimer(Engine engine, MemoryStore store, MonotonicClock clock) {
    this.claimer = engine.claimer;
    this.promoter = engine.promoter;

    this.store = store;
    this.readyQueues = engine.readyQueues;
    this.clock = clock;
  }

  void arm() {
    if (readyQueues.nextDue() < setFor) {
      cancel();
      long now = clock.now();
      setFor =
          watchingWallClock
              ? Math.min(readyQueues.nextDue(), now + WALL_CLOCK_LOOK_MICROS)
              : readyQueues.nextDue();
      timer =
          SharedTimer.after(
              Micros.duration(setFor - now),
              () -> THREADS.execute(() -> store.runLocked(this::promote)));
    }
  }

  private void promote() {
    if (setFor != Long.MIN_VALUE) {
      unset();
      followWallClock();
      promoter.promote();
      claimer.refresh();
    }
  }

  void watchWallClock() {
    if (!watchingWallClock && setFor != Long.MIN_VALUE) {
      watchingWallClock = true;
      unset();
    }
    followWallClock();
  }

  void followWallClock() {
    if (clock.noticeJump() && watchingWallClock) {
      promoter.followWallClock(store.all(Set.of(JobState.SCHEDULED)));
    }
  }

  void stop() {
    cancel();
    setFor = Long.MIN_VALUE;
  }

  private void unset() {
    cancel();
    setFor = Long.MAX_VALUE;
  }

  private void cancel() {
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
