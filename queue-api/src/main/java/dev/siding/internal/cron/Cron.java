package dev.siding.internal.cron;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Optional;

/**
 * A cron expression, each field as a set of bits.
 *
 * @param days bit 0 stands for the last day of the month
 * @param weekdays bit 0 is Sunday
 * @param eitherDay both day fields are set, so that a match of one is enough
 */
public record Cron(
    String text,
    long seconds,
    long minutes,
    long hours,
    long days,
    long months,
    long weekdays,
    boolean eitherDay) {
  private static final long EVERY_HOUR = (1L << 24) - 1;

  /** The calendar repeats after this long. */
  private static final int CYCLE_YEARS = 400;

  /**
   * An expression that covers every hour follows real time through a clock change. Any other runs
   * once for each time it names: at the change if the time was skipped, and on the first pass if it
   * comes twice.
   */
  public Instant next(Instant after, ZoneId zone) {
    ZoneRules rules = zone.getRules();
    boolean once = hours != EVERY_HOUR;
    Instant interval = after.truncatedTo(ChronoUnit.SECONDS);
    Instant earliest = interval.plusSeconds(1);
    // Each round looks at one interval of time in which the zone's offset does not change.
    for (int year = after.atZone(zone).getYear();
        interval.atZone(zone).getYear() <= year + CYCLE_YEARS;
        earliest = interval) {
      ZoneOffset offset = rules.getOffset(interval);
      LocalDateTime from = LocalDateTime.ofInstant(earliest, offset);
      ZoneOffsetTransition twice = rules.getTransition(from);
      if (once && twice != null && twice.isOverlap() && twice.getOffsetAfter().equals(offset)) {
        from = twice.getDateTimeBefore();
      }
      LocalDateTime match = firstFrom(from).orElseThrow();
      ZoneOffsetTransition change = rules.nextTransition(interval);
      if (change == null || match.toInstant(offset).isBefore(change.getInstant())) {
        return match.toInstant(offset);
      }
      if (once && change.isGap() && match.isBefore(change.getDateTimeAfter())) {
        return change.getInstant();
      }
      interval = change.getInstant();
    }
    throw new IllegalArgumentException(
        "The cron expression \"" + text + "\" never fires in " + zone + ".");
  }

  boolean canFire() {
    return firstFrom(LocalDate.EPOCH.atStartOfDay()).isPresent();
  }

  private Optional<LocalDateTime> firstFrom(LocalDateTime from) {
    LocalTime time = from.toLocalTime();
    for (LocalDate date = from.toLocalDate();
        date.getYear() <= from.getYear() + CYCLE_YEARS;
        date = date.plusDays(1)) {
      Optional<LocalTime> found = matches(date) ? firstFrom(time) : Optional.empty();
      if (found.isPresent()) {
        return Optional.of(date.atTime(found.get()));
      }
      time = LocalTime.MIDNIGHT;
    }
    return Optional.empty();
  }

  private boolean matches(LocalDate date) {
    boolean day =
        has(days, date.getDayOfMonth())
            || (has(days, 0) && date.getDayOfMonth() == date.lengthOfMonth());
    boolean weekday = has(weekdays, date.getDayOfWeek().getValue() % 7);
    return has(months, date.getMonthValue()) && (eitherDay ? day || weekday : day && weekday);
  }

  private Optional<LocalTime> firstFrom(LocalTime from) {
    for (int hour = next(hours, from.getHour()); hour < 24; hour = next(hours, hour + 1)) {
      boolean sameHour = hour == from.getHour();
      for (int minute = next(minutes, sameHour ? from.getMinute() : 0);
          minute < 60;
          minute = next(minutes, minute + 1)) {
        int second = next(seconds, sameHour && minute == from.getMinute() ? from.getSecond() : 0);
        if (second < 60) {
          return Optional.of(LocalTime.of(hour, minute, second));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean has(long bits, int value) {
    return (bits >>> value & 1) != 0;
  }

  /** 64 if there is none. */
  private static int next(long bits, int from) {
    return Long.numberOfTrailingZeros(bits & (-1L << from));
  }
}
