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
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells whether a value is what its stored text says, or something that Jackson made of it. */
final class StoredText {
  private static final Pattern BELOW_MILLIS = Pattern.compile("\\.\\d{3}0*[1-9]");

  private interface Rule extends BiPredicate<Object, String> {}

  private static final Rule ANY = (value, text) -> true;
  private static final Rule AS_PRINTED = (value, text) -> value.toString().equals(text);
  private static final Rule MOMENT = (value, text) -> hasOffset(text);
  private static final Rule MILLIS =
      (value, text) -> hasOffset(text) && !BELOW_MILLIS.matcher(text).find();
  private static final Rule SPAN = (value, text) -> text.contains("P");
  private static final Rule PART_OF_DATE = (value, text) -> text.contains("-");
  private static final Rule TIME_OF_DAY =
      (value, text) -> text.contains(":") && !text.contains("T");

  private static final ImmutableMap<Class<?>, Rule> RULES =
      ImmutableMap.<Class<?>, Rule>builder()
          .put(Boolean.class, AS_PRINTED)
          .put(Character.class, AS_PRINTED)
          .put(Byte.class, AS_PRINTED)
          .put(Short.class, AS_PRINTED)
          .put(Integer.class, AS_PRINTED)
          .put(Long.class, AS_PRINTED)
          .put(BigInteger.class, AS_PRINTED)
          .put(BigDecimal.class, ANY)
          .put(Float.class, StoredText::keepsDigits)
          .put(Double.class, StoredText::keepsDigits)
          .put(UUID.class, (value, text) -> Ascii.equalsIgnoreCase(value.toString(), text))
          .put(Instant.class, MOMENT)
          .put(OffsetDateTime.class, MOMENT)
          .put(ZonedDateTime.class, MOMENT)
          .put(Timestamp.class, MOMENT)
          .put(Date.class, MILLIS)
          .put(Calendar.class, MILLIS)
          .put(GregorianCalendar.class, MILLIS)
          .put(LocalDateTime.class, (value, text) -> text.contains("T") && !hasOffset(text))
          .put(LocalDate.class, AS_PRINTED)
          .put(java.sql.Date.class, AS_PRINTED)
          .put(LocalTime.class, TIME_OF_DAY)
          .put(OffsetTime.class, TIME_OF_DAY)
          .put(Year.class, ANY)
          .put(Month.class, AS_PRINTED)
          .put(YearMonth.class, PART_OF_DATE)
          .put(MonthDay.class, PART_OF_DATE)
          .put(Duration.class, SPAN)
          .put(Period.class, SPAN)
          .buildOrThrow();

  private StoredText() {}

  static boolean hasRule(Class<?> type) {
    return RULES.containsKey(Primitives.wrap(type));
  }

  /** Jackson makes null of some text, such as none. */
  static boolean says(String text, @Nullable Object value, Class<?> type) {
    return value != null && RULES.getOrDefault(Primitives.wrap(type), ANY).test(value, text);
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
