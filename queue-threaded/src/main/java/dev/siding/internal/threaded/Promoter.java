package dev.siding.internal.threaded;

import dev.siding.JobState;
import dev.siding.internal.Alarms;
import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.memory.SteadyClock;
import dev.siding.internal.store.Micros;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Keeps one alarm set for the memory store's next scheduled job. Guarded by the store's lock. */
final class Promoter {
  /** How soon a jump of the wall clock is noticed, once a job has been pushed for a set time. */
  private static final long WALL_CLOCK_LOOK_MICROS = 1_000_000;

  /** The timer serves every queue in the JVM, and must not wait for one store's lock. */
  static final Executor THREADS =
      Executors.newCachedThreadPool(work -> Alarms.daemon("siding-promoter", work));

  private final Engine engine;
  private final MemoryStore store;
  private final Agenda agenda;
  private final SteadyClock clock;
  private @Nullable Future<?> alarm;
  private long setFor = Long.MAX_VALUE;
  private boolean watchingWallClock;

  Promoter(Engine engine, MemoryStore store, Agenda agenda, SteadyClock clock) {
    this.engine = engine;
    this.store = store;
    this.agenda = agenda;
    this.clock = clock;
  }

  void arm() {
    if (agenda.nextDue() < setFor) {
      cancel();
      long now = clock.now();
      setFor =
          watchingWallClock
              ? Math.min(agenda.nextDue(), now + WALL_CLOCK_LOOK_MICROS)
              : agenda.nextDue();
      alarm =
          Alarms.after(
              Micros.duration(setFor - now),
              () -> THREADS.execute(() -> store.runLocked(this::ring)));
    }
  }

  private void ring() {
    if (setFor != Long.MIN_VALUE) {
      unset();
      followWallClock();
      engine.promote(agenda);
      engine.survey(agenda);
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
      engine.followWallClock(store.all(Set.of(JobState.SCHEDULED)));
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
    if (alarm != null) {
      alarm.cancel(false);
    }
  }
}
