package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.std.DateSerializer;
import java.io.IOException;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A java.sql.Date is a day, which it holds as midnight in the JVM's zone. So it is stored as that
 * day, and made again in the reader's zone. A Timestamp is a moment.
 */
final class SqlTimes {
  private static final Pattern DAY = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

  private SqlTimes() {}

  static boolean isDay(String text) {
    return DAY.matcher(text).matches();
  }

  /**
   * The day that a field's own format stored as a moment. Null unless that is midnight in the
   * format's zone or in this one, since the pusher's zone is not known.
   */
  @SuppressWarnings("JavaUtilDate")
  static @Nullable Date dayStartingAt(Date moment, JsonFormat.Value format) {
    ZonedDateTime start =
        Instant.ofEpochMilli(moment.getTime())
            .atZone(format.hasTimeZone() ? format.getTimeZone().toZoneId() : ZoneOffset.UTC);
    if (start.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      return Date.valueOf(start.toLocalDate());
    }
    return Date.valueOf(moment.toLocalDate()).equals(moment) ? moment : null;
  }

  /** By itself Jackson would drop what is below a millisecond. */
  @SuppressWarnings("serial") // Never serialised.
  static final class TimestampSerializer extends DateSerializer {
    @Override
    public void serialize(java.util.Date value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      if (((Timestamp) value).getNanos() % 1_000_000 == 0) {
        super.serialize(value, out, provider);
      } else {
        out.writeString(value.toInstant().toString());
      }
    }
  }
}
