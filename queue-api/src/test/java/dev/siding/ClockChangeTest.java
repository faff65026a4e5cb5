package dev.siding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.base.Splitter;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cron schedules where a zone's clocks go forward or back. */
class ClockChangeTest {
  /** Before this, some offsets were not whole minutes. */
  private static final Instant FIRST = Instant.parse("1980-01-01T00:00:00Z");

  private static final Instant LAST = Instant.parse("2040-01-01T00:00:00Z");
  private static final Duration AROUND = Duration.ofHours(3);

  private record Rule(String expression, boolean everyHour, Predicate<LocalDateTime> names) {}

  private static final List<Rule> RULES =
      List.of(
          new Rule("*/20 * * * *", true, time -> time.getMinute() % 20 == 0),
          new Rule("0 0 * * *", false, time -> time.getHour() == 0 && time.getMinute() == 0),
          new Rule("30 2 * * *", false, time -> time.getHour() == 2 && time.getMinute() == 30),
          new Rule(
              "0,59 1-23 * * *", false, time -> time.getHour() > 0 && time.getMinute() % 59 == 0));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 2 * * * | 2030-03-09T02:30-05:00 2030-03-10T03:00-04:00 2030-03-11T02:30-04:00
          30 1 * * * | 2030-11-02T01:30-04:00 2030-11-03T01:30-04:00 2030-11-04T01:30-05:00
          * * * * *  | 2030-03-10T01:59-05:00 2030-03-10T03:00-04:00 2030-03-10T03:01-04:00
          * * * * *  | 2030-11-03T01:59-04:00 2030-11-03T01:00-05:00 2030-11-03T01:01-05:00
          """)
  void inNewYorkADailyJobRunsOnceAndAMinutelyOneRunsThrough(String expression, String times) {
    Schedule schedule = Schedule.cron(expression, ZoneId.of("America/New_York"));
    List<Instant> ticks =
        Splitter.on(' ')
            .splitToStream(times)
            .map(time -> OffsetDateTime.parse(time).toInstant())
            .toList();

    assertThat(Stream.iterate(ticks.get(0), schedule::next).limit(3)).isEqualTo(ticks);
  }

  @Test
  void everyZoneAgreesWithWatchingItsClockMinuteByMinute() {
    Set<ZoneOffsetTransition> seen = new HashSet<>();
    for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
      ZoneId zone = ZoneId.of(id);
      ZoneRules rules = zone.getRules();
      compareAround(LAST, zone);
      for (ZoneOffsetTransition change = rules.nextTransition(FIRST);
          change != null && change.getInstant().isBefore(LAST);
          change = rules.nextTransition(change.getInstant())) {
        // Many zones share a change.
        if (seen.add(change)) {
          compareAround(change.getInstant().truncatedTo(ChronoUnit.MINUTES), zone);
        }
      }
    }
    assertThat(seen).hasSizeGreaterThan(1000);
  }

  private static void compareAround(Instant moment, ZoneId zone) {
    Instant start = moment.minus(AROUND);
    List<LocalDateTime> clock = new ArrayList<>();
    for (long minute = 0; minute <= 2 * AROUND.toMinutes(); minute++) {
      clock.add(LocalDateTime.ofInstant(start.plusSeconds(60 * minute), zone));
    }
    for (Rule rule : RULES) {
      Schedule schedule = Schedule.cron(rule.expression, zone);
      LocalDateTime reached = clock.get(0);
      Instant next = schedule.next(start);
      for (int minute = 1; minute < clock.size(); minute++) {
        Instant now = start.plusSeconds(60L * minute);
        boolean fires = rule.everyHour && rule.names.test(clock.get(minute));
        while (!rule.everyHour && reached.isBefore(clock.get(minute))) {
          reached = reached.plusMinutes(1);
          fires |= rule.names.test(reached);
        }
        assertEquals(fires, !next.isAfter(now), () -> schedule + " at " + now);
        // A process may also start between two ticks, even in the repeated hour.
        if (fires || minute % 45 == 0) {
          assertEquals(fires, next.equals(now));
          next = schedule.next(now);
        }
      }
    }
  }
}
