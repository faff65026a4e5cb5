package dev.siding.internal.json;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Primitives;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether a value is what its stored text says, or something that Jackson made of it. */
final class ScalarRules {
  private static final Pattern BELOW_MILLIS = Pattern.compile("\\.\\d{3}0*[1-9]");

  private enum Rule {
    ANY,
    AS_PRINTED,
    DIGITS,
    UUID_TEXT,
    INSTANT,
    MILLIS,
    LOCAL,
    TIME_OF_DAY,
    PART_OF_DATE,
    DURATION
  }

  private static final ImmutableMap<Class<?>, Rule> RULES =
      ImmutableMap.<Class<?>, Rule>builder()
          .put(Boolean.class, Rule.AS_PRINTED)
          .put(Character.class, Rule.AS_PRINTED)
          .put(Byte.class, Rule.AS_PRINTED)
          .put(Short.class, Rule.AS_PRINTED)
          .put(Integer.class, Rule.AS_PRINTED)
          .put(Long.class, Rule.AS_PRINTED)
          .put(AtomicBoolean.class, Rule.AS_PRINTED)
          .put(AtomicInteger.class, Rule.AS_PRINTED)
          .put(AtomicLong.class, Rule.AS_PRINTED)
          .put(BigInteger.class, Rule.AS_PRINTED)
          .put(BigDecimal.class, Rule.ANY)
          .put(Float.class, Rule.DIGITS)
          .put(Double.class, Rule.DIGITS)
          // Jackson reads the numbers in an Object this way too.
          .put(Number.class, Rule.DIGITS)
          .put(UUID.class, Rule.UUID_TEXT)
          .put(Instant.class, Rule.INSTANT)
          .put(OffsetDateTime.class, Rule.INSTANT)
          .put(ZonedDateTime.class, Rule.INSTANT)
          .put(Timestamp.class, Rule.INSTANT)
          .put(Date.class, Rule.MILLIS)
          .put(Calendar.class, Rule.MILLIS)
          .put(GregorianCalendar.class, Rule.MILLIS)
          .put(LocalDateTime.class, Rule.LOCAL)
          .put(LocalDate.class, Rule.AS_PRINTED)
          .put(java.sql.Date.class, Rule.AS_PRINTED)
          .put(LocalTime.class, Rule.TIME_OF_DAY)
          .put(OffsetTime.class, Rule.TIME_OF_DAY)
          .put(Year.class, Rule.ANY)
          .put(Month.class, Rule.AS_PRINTED)
          .put(YearMonth.class, Rule.PART_OF_DATE)
          .put(MonthDay.class, Rule.PART_OF_DATE)
          .put(Duration.class, Rule.DURATION)
          .put(Period.class, Rule.DURATION)
          .buildOrThrow();

  private ScalarRules() {}

  static boolean hasRule(Class<?> type) {
    return RULES.containsKey(Primitives.wrap(type));
  }

  /** Jackson makes null of some text, such as none. */
  static boolean matches(String text, @Nullable Object value, Class<?> type) {
    return value != null
        && switch (RULES.getOrDefault(Primitives.wrap(type), Rule.ANY)) {
          case ANY -> true;
          case AS_PRINTED -> value.toString().equals(text);
          case DIGITS -> keepsDigits(value, text);
          case UUID_TEXT -> Ascii.equalsIgnoreCase(value.toString(), text);
          case INSTANT -> hasOffset(text);
          case MILLIS -> hasOffset(text) && !BELOW_MILLIS.matcher(text).find();
          case LOCAL -> text.contains("T") && !hasOffset(text);
          case TIME_OF_DAY -> text.contains(":") && !text.contains("T");
          case PART_OF_DATE -> text.contains("-");
          case DURATION -> text.contains("P");
        };
  }

  private static boolean hasOffset(String text) {
    int time = text.indexOf('T');
    return time > 0
        && (text.indexOf('Z', time) > 0
            || text.indexOf('+', time) > 0
            || text.indexOf('-', time) > 0);
  }

  /** The last digit may be off by less than one, since Java versions print it differently. */
  private static boolean keepsDigits(Object value, String text) {
    double number = ((Number) value).doubleValue();
    String printed = value.toString();
    if (printed.equals(text) || !Double.isFinite(number)) {
      return printed.equals(text);
    }
    BigDecimal stored = new BigDecimal(text);
    return stored.compareTo(new BigDecimal(printed)) == 0
        || (number != 0
            && stored.subtract(new BigDecimal(number)).abs().compareTo(stored.ulp()) < 0);
  }
}
