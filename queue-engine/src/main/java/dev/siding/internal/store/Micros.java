package dev.siding.internal.store;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Stores count time in microseconds since 1970. */
public final class Micros {
  private Micros() {}

  public static long of(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  /** Rounds up, so that nothing is early. */
  public static long of(Duration duration) {
    return duration.getSeconds() * 1_000_000 + (duration.getNano() + 999) / 1000;
  }

  public static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  public static Duration duration(long micros) {
    return Duration.of(micros, ChronoUnit.MICROS);
  }

  /** The next whole millisecond, unless this is one. */
  public static long roundUp(long micros) {
    return Math.floorDiv(micros + 999, 1000) * 1000;
  }

  /** Future times are whole milliseconds, so that jobs fall due in groups. */
  public static long later(long now, Duration delay) {
    return delay.isZero() ? now : roundUp(now + of(delay));
  }

  /** A wall-clock time as a store's. One in the past gives no head start on jobs that wait. */
  public static long dueAt(Instant at, long now, long wallOffset) {
    long due = of(at) - wallOffset;
    return due > now ? roundUp(due) : now;
  }
}
