package dev.siding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.scheduling.support.CronExpression;

/** How cron expressions are read, and which are refused. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CronTest {
  private static final Instant TUESDAY = Instant.parse("2030-01-01T00:00:00Z");
  private static final List<String> MONTHS =
      Splitter.on(' ').splitToList("JAN feb MAR Apr MAY JUN JUL AUG SEP OCT NOV DEC");
  private static final List<String> WEEKDAYS =
      Splitter.on(' ').splitToList("MON tue WED Thu FRI SAT");

  private final Random random = new Random(5);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 * * 0               | 2030-01-06T00:00 2030-01-13T00:00
          0 0 * * 7               | 2030-01-06T00:00 2030-01-13T00:00
          0 0 * * Sunday          | 2030-01-06T00:00 2030-01-13T00:00
          0 0 10 * FRI            | 2030-01-04T00:00 2030-01-10T00:00 2030-01-11T00:00
          0 0 30 2 MON            | 2030-02-04T00:00 2030-02-11T00:00
          0 0 */2 * FRI           | 2030-01-11T00:00 2030-01-25T00:00
          0 0 * * */3             | 2030-01-02T00:00 2030-01-05T00:00 2030-01-06T00:00
          0 0 * * SAT-SUN         | 2030-01-05T00:00 2030-01-06T00:00 2030-01-12T00:00
          0 0 * * SAT-MON         | 2030-01-05T00:00 2030-01-06T00:00 2030-01-07T00:00 2030-01-12T00:00
          0 23-1 * * *            | 2030-01-01T01:00 2030-01-01T23:00 2030-01-02T00:00
          0 0 15,L 2 *            | 2030-02-15T00:00 2030-02-28T00:00 2031-02-15T00:00
          0 0 29 2 *              | 2032-02-29T00:00 2036-02-29T00:00
          0 15 10 ? * MON-FRI     | 2030-01-01T10:15 2030-01-02T10:15
          0 0/30 9 L * ?          | 2030-01-31T09:00 2030-01-31T09:30 2030-02-28T09:00
          '  */20  *  * * *  *  ' | 2030-01-01T00:00:20 2030-01-01T00:00:40
          @hourly                 | 2030-01-01T01:00 2030-01-01T02:00
          @daily                  | 2030-01-02T00:00 2030-01-03T00:00
          @midnight               | 2030-01-02T00:00 2030-01-03T00:00
          @weekly                 | 2030-01-06T00:00 2030-01-13T00:00
          @monthly                | 2030-02-01T00:00 2030-03-01T00:00
          @yearly                 | 2031-01-01T00:00 2032-01-01T00:00
          @Annually               | 2031-01-01T00:00 2032-01-01T00:00
          """)
  void anExpressionFiresInUtcAtTheTimesItNames(String expression, String times) {
    Instant tick = TUESDAY;
    for (String time : Splitter.on(' ').split(times)) {
      tick = Schedule.cron(expression).next(tick);
      assertThat(tick).isEqualTo(OffsetDateTime.parse(time + "Z").toInstant());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          0 0 30 2 *              | can never fire
          0 0 31 4,6,9,11 *       | can never fire
          0 0 12 * * ? 2030       | A year field is from Quartz
          0 0 12 ? * 2            | Quartz, where 1 is Sunday
          0 0 12 ? * FRI#3        | # (the nth weekday of a month) is from Quartz
          0 0 12 15W * ?          | W (the nearest weekday) is from Quartz
          0 0 12 LW * ?           | W (the nearest weekday) is from Quartz
          0 0 12 L-2 * ?          | L-n (days before a month's end) is from Quartz
          0 0 12 ? * 6L           | L after a weekday
          0 12 * * ? *            | AWS
          0 12 ? * MON *          | AWS
          H/15 * * * *            | Jenkins
          0~30 * * * *            | OpenBSD
          @every 5m               | Use Schedule.every
          @reboot                 | Push the job at start-up
          @fortnightly            | the shorthands are @yearly
          CRON_TZ=UTC 0 0 * * *   | a zone does not go in the expression
          0 22-4/2 * * *          | dialects read differently
          */90 * * * *            | For a longer interval use Schedule.every
          */0 * * * *             | the step in the minute must be from 1
          0 24 * * *              | the hour is 24, but must be from 0 to 23
          0 0 * * 8               | the day of the week is 8
          0 0 0 * *               | the day of the month is 0
          1,,2 * * * *            | in the minute is not a value
          0 0 * *                 | it has 4 fields
          ''                      | it has 0 fields
          """)
  void whatCannotBeReadRightlyIsRefusedByName(String expression, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Schedule.cron(expression))
        .withMessageContainingAll('"' + expression + '"', reason);
  }

  /** Spring wants both day fields to match, and counts a step of weekdays from Monday. */
  @Test
  void randomExpressionsFireWhenSpringsDo() {
    for (int i = 0; i < 2000; i++) {
      boolean byDate = random.nextBoolean();
      String expression =
          String.join(
              " ",
              field(0, 59, List.of()),
              field(0, 59, List.of()),
              field(0, 23, List.of()),
              !byDate ? "*" : i % 10 == 0 ? "L" : field(1, 29, List.of()),
              field(1, 12, MONTHS),
              byDate ? "*" : field(1, 7, WEEKDAYS).replace("*/", "1-7/"));
      Schedule ours = Schedule.cron(expression);
      CronExpression springs = CronExpression.parse(expression);
      Instant after = TUESDAY.plusMillis(random.nextLong(Duration.ofDays(3000).toMillis()));
      for (int tick = 0; tick < 5; tick++) {
        Instant expected = springs.next(after.atZone(ZoneOffset.UTC)).toInstant();
        assertEquals(expected, ours.next(after), expression + " after " + after);
        after = expected;
      }
    }
  }

  private String field(int least, int most, List<String> names) {
    int first = random.nextInt(least, most);
    String value = random.nextBoolean() ? Iterables.get(names, first - least, "1") : "" + first;
    String range = first + "-" + random.nextInt(first, most + 1);
    String step = "/" + random.nextInt(1, most);
    return switch (random.nextInt(7)) {
      case 0 -> "*";
      case 1 -> value;
      case 2 -> range;
      case 3 -> range + step;
      case 4 -> "*" + step;
      case 5 -> first + step;
      default -> value + "," + most + "," + range;
    };
  }

  @Test
  void garbageIsRefusedClearlyOrElseFires() {
    List<String> scraps =
        Splitter.on('|')
            .splitToList("*|*|1|7|31|0|-|/|,|?|L|W|#|@|FEB|SUN|%s|99999999999|٣|\0|\n|\t| |");
    int refused = 0;
    for (int i = 0; i < 10_000; i++) {
      StringBuilder text = new StringBuilder("* * * * *");
      for (int changes = random.nextInt(1, 5); changes > 0; changes--) {
        int at = random.nextInt(text.length() + 1);
        text.replace(at, at + random.nextInt(2), scraps.get(random.nextInt(scraps.size())));
      }
      try {
        assertThat(Schedule.cron(text.toString()).next(TUESDAY)).isAfter(TUESDAY);
      } catch (IllegalArgumentException e) {
        assertThat(e.getMessage())
            .contains("is not a cron expression that can be used: ")
            .doesNotContain("\0", "\n");
        refused++;
      }
    }
    assertThat(refused).isBetween(5000, 9900);
  }

  @Test
  void aHugeExpressionIsRefusedInAFewWords() {
    assertThatThrownBy(() -> Schedule.cron("1,".repeat(100_000) + "1 * * * *"))
        .hasMessageContaining("over 1000 characters")
        .message()
        .hasSizeLessThan(2000);
  }
}
