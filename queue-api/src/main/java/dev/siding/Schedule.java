package dev.siding;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.siding.internal.cron.Cron;
import dev.siding.internal.cron.CronParser;
import dev.siding.internal.support.Validation;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** When a recurring job runs. Immutable. Give it to {@link Queues.Builder#schedule}. */
public final class Schedule {
  private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

  private final UnaryOperator<Instant> next;
  private final String text;
  private final boolean overlaps;
  private final boolean catchesUp;

  private Schedule(UnaryOperator<Instant> next, String text, boolean overlaps, boolean catchesUp) {
    this.next = next;
    this.text = text;
    this.overlaps = overlaps;
    this.catchesUp = catchesUp;
  }

  /** As {@link #cron(String, ZoneId)}, in UTC. */
  public static Schedule cron(String expression) {
    return cron(expression, ZoneOffset.UTC);
  }

  /**
   * Crontab's five fields, or six with seconds first, or a shorthand such as {@code @daily}.
   *
   * @throws IllegalArgumentException if the expression is wrong, or can never fire
   */
  public static Schedule cron(String expression, ZoneId zone) {
    Cron cron = CronParser.parse(requireNonNull(expression, "expression"));
    String where = zone.normalized().equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    return new Schedule(after -> cron.next(after, zone), cron.text() + " in " + where, false, true);
  }

  /**
   * A fixed time from one tick to the next. The first comes that long after it is first declared.
   */
  public static Schedule every(Duration interval) {
    Validation.positive(interval, "An interval");
    checkArgument(
        interval.compareTo(SHORTEST_INTERVAL) >= 0,
        "An interval must be at least 10ms, but is %s.",
        interval);
    return new Schedule(
        after -> after.plus(interval),
        "every " + Ascii.toLowerCase(interval.toString().substring(2)),
        false,
        true);
  }

  /** The first tick after this time. */
  public Instant next(Instant after) {
    return next.apply(requireNonNull(after, "after"));
  }

  /** Whether a tick pushes its job while the one before has not ended. By default it is skipped. */
  public Schedule overlap(boolean allowed) {
    return new Schedule(next, text, allowed, catchesUp);
  }

  public boolean overlaps() {
    return overlaps;
  }

  /** Whether ticks that were missed by over a minute give one run, as by default, or none. */
  public Schedule catchUp(boolean wanted) {
    return new Schedule(next, text, overlaps, wanted);
  }

  public boolean catchesUp() {
    return catchesUp;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Schedule schedule && toString().equals(schedule.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return text + (overlaps ? ", may overlap" : "") + (catchesUp ? "" : ", no catch-up");
  }
}
