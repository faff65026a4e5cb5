package dev.siding.internal.threaded;

import dev.siding.internal.engine.Agenda;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.News;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Keeps the dispatcher's agenda fresh: from hints, by polling, and as scheduled jobs fall due. */
final class Lookout implements Store.Listener {
  private static final long SHORTEST_GAP_NANOS = Duration.ofMillis(2).toNanos();

  private final Engine engine;
  private final Agenda agenda;
  private final Every poll;

  private News news = new News();
  private volatile boolean changed;

  /**
   * A survey waits until then, so that looking takes a small share of the time however slow it is.
   */
  private long rested = System.nanoTime();

  private long storeMicros;
  private long surveyedAt = System.nanoTime();

  Lookout(Engine engine, Agenda agenda, Duration pollInterval) {
    this.engine = engine;
    this.agenda = agenda;
    this.poll = new Every(pollInterval);
  }

  @Override
  public synchronized void heard(String queue, long due) {
    news.heard(queue, due);
  }

  @Override
  public void heardOfChange() {
    changed = true;
  }

  /** Returns whether it surveyed the store. With work in hand, it rests longer between surveys. */
  boolean look(boolean busy) {
    take().tell(agenda);
    if (nanosToNextLook() > 0) {
      return false;
    }
    changed = false;
    poll.hasten();
    boolean more = nanosToNextDue() <= 0 && engine.promote(agenda);
    long start = System.nanoTime();
    storeMicros = engine.survey(agenda);
    surveyedAt = System.nanoTime();
    poll.done();
    long rest = Math.min((surveyedAt - start) * (busy ? 20 : 4), Duration.ofSeconds(1).toNanos());
    rested = more ? surveyedAt : surveyedAt + Math.max(SHORTEST_GAP_NANOS, rest);
    return true;
  }

  private synchronized News take() {
    News taken = news;
    news = new News();
    return taken;
  }

  long nanosToNextLook() {
    long wanted = changed ? 0 : Math.min(poll.nanosLeft(), nanosToNextDue());
    return Math.max(wanted, rested - System.nanoTime());
  }

  /** By the store's clock, which this only ever underestimates. */
  private long nanosToNextDue() {
    long micros = agenda.nextDue() - storeMicros;
    return TimeUnit.MICROSECONDS.toNanos(micros) - (System.nanoTime() - surveyedAt);
  }
}
