package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.siding.Job;
import dev.siding.internal.json.Trip.Idle;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Unreadable;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

@Isolated
class TimeZonesTest {
  static final List<String> ZONES =
      List.of("UTC", "America/New_York", "Europe/Berlin", "Pacific/Kiritimati", "America/Havana");

  private static final Instant MOMENT = Instant.parse("2027-03-01T00:30:00.123456789Z");

  private final TimeZone usual = TimeZone.getDefault();

  record Booking(
      Date day,
      @JsonFormat(pattern = "dd/MM/yyyy") Date formatted,
      List<Date> days,
      Time time,
      Timestamp stamp,
      java.util.Date moment)
      implements Idle {
    /** As a program in the current zone would write it. Havana has no midnight on 14 March. */
    static Booking here(Instant stamp) {
      return new Booking(
          Date.valueOf("2027-03-01"),
          Date.valueOf("2027-03-02"),
          List.of(Date.valueOf("2027-03-14"), Date.valueOf("1500-01-01")),
          Time.valueOf("23:30:00"),
          Timestamp.from(stamp),
          java.util.Date.from(MOMENT));
    }
  }

  record Due(Date value) implements Idle {}

  record Rates(Map<Date, String> value) implements Idle {}

  record Numbered(@JsonFormat(shape = JsonFormat.Shape.NUMBER) Date value) implements Idle {}

  private static void moveTo(String zone) {
    TimeZone.setDefault(TimeZone.getTimeZone(zone));
  }

  @AfterEach
  void moveBack() {
    TimeZone.setDefault(usual);
  }

  @ParameterizedTest
  @FieldSource("ZONES")
  void aDayATimeOfDayAndAMomentAreTheSameInEveryZone(String pushersZone) {
    moveTo(pushersZone);
    JobSpec stored = Trip.store(Booking.here(MOMENT));

    for (String zone : ZONES) {
      moveTo(zone);
      assertThat(Trip.read(stored.type, (String) stored.payload)).isEqualTo(Booking.here(MOMENT));
    }
  }

  @ParameterizedTest
  @FieldSource("ZONES")
  void soAreThoseThatTheFirstReleaseStored(String zone) {
    String stored =
        """
        {"day":"2027-03-01","formatted":"02/03/2027","days":["2027-03-14","1500-01-01"],
        "time":"23:30:00","stamp":"2027-03-01T00:30:00.123+00:00",
        "moment":"2027-03-01T00:30:00.123+00:00"}
        """;
    moveTo(zone);

    assertThat(Trip.read(Booking.class.getName(), stored))
        .isEqualTo(Booking.here(Instant.ofEpochMilli(MOMENT.toEpochMilli())));
  }

  record Zoned(@JsonFormat(timezone = "UTC") Date value) implements Idle {}

  @ParameterizedTest
  @FieldSource("ZONES")
  @SuppressWarnings("JavaUtilDate")
  void aDayThatWasStoredAsMidnightHereOrInUtcIsRead(String zone) {
    moveTo(zone);
    Date day = Date.valueOf("2027-03-14");

    for (Instant start :
        List.of(Instant.ofEpochMilli(day.getTime()), Instant.parse("2027-03-14T00:00:00Z"))) {
      assertThat(Trip.read(Numbered.class.getName(), "{\"value\":" + start.toEpochMilli() + "}"))
          .isEqualTo(new Numbered(day));
      assertThat(Trip.read(Zoned.class.getName(), "{\"value\":\"" + start + "\"}"))
          .isEqualTo(new Zoned(day));
    }
  }

  @Test
  void aDayThatWasStoredAsMidnightInAnUnknownZoneIsUnreadable() {
    moveTo("America/New_York");
    long berlin = Instant.parse("2027-02-28T23:00:00Z").toEpochMilli();

    assertThat(Trip.read(Numbered.class.getName(), "{\"value\":" + berlin + "}"))
        .isInstanceOfSatisfying(
            Unreadable.class, job -> assertThat(job.why()).hasMessageContaining("field value"));
  }

  @ParameterizedTest
  @FieldSource("ZONES")
  void whatWouldDependOnTheZoneIsRefused(String zone) {
    moveTo(zone);

    for (Job job :
        List.of(
            new Due(new Date(MOMENT.toEpochMilli())),
            new Rates(Map.of(Date.valueOf("2027-03-01"), "")))) {
      assertThatThrownBy(() -> Trip.store(job)).hasMessageContaining("the field value");
    }
  }
}
