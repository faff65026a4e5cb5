package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.siding.Job;
import dev.siding.internal.json.Trip.Idle;
import dev.siding.internal.store.Unreadable;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A stored value meets a field whose type a deploy has changed. */
class ChangedTypesTest {
  /** Its fields are optional, so that each case stores only one. */
  record Changed(
      Optional<Byte> aByte,
      Optional<Boolean> flag,
      Optional<Character> letter,
      Optional<Integer> anInt,
      Optional<Long> aLong,
      Optional<Float> aFloat,
      Optional<Double> aDouble,
      Optional<BigDecimal> decimal,
      Optional<String> text,
      Optional<UUID> id,
      Optional<TimeUnit> unit,
      Optional<Month> month,
      Optional<Year> year,
      Optional<YearMonth> yearMonth,
      Optional<Instant> instant,
      Optional<OffsetDateTime> offset,
      Optional<ZonedDateTime> zoned,
      Optional<LocalDateTime> local,
      Optional<LocalDate> day,
      Optional<LocalTime> time,
      Optional<Duration> duration,
      Optional<Period> period,
      Optional<Date> date,
      Optional<Calendar> calendar,
      Optional<java.sql.Date> sqlDate,
      Optional<Timestamp> timestamp,
      Optional<byte[]> bytes,
      Optional<boolean[]> flags,
      Optional<float[]> floats,
      Optional<List<Byte>> list,
      Optional<Map<Byte, String>> byByte,
      Optional<Map<Integer, String>> byInt,
      Optional<Map<Date, String>> byDate,
      Optional<Number> number,
      Optional<Object> object,
      Optional<AtomicBoolean> atomicFlag,
      Optional<AtomicInteger> atomicInt,
      @JsonFormat(shape = JsonFormat.Shape.STRING) Optional<Instant> asText,
      @JsonFormat(shape = JsonFormat.Shape.STRING) Optional<Boolean> flagText,
      @JsonFormat(pattern = "dd/MM/yyyy") Optional<LocalDate> dayText,
      @JsonFormat(pattern = "dd/MM/yyyy") Optional<Date> dateText,
      @JsonFormat(pattern = "dd/MM/yyyy") Optional<java.sql.Date> sqlText,
      OptionalInt someInt,
      OptionalDouble someDouble)
      implements Idle {}

  private static Job read(String field, String json) {
    return Trip.read(
        Changed.class.getName(), "{'%s':%s}".formatted(field, json).replace('\'', '"'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          aByte      | 200
          aByte      | '200'
          flag       | 7
          flag       | 0
          flag       | ''
          letter     | 65
          anInt      | ''
          anInt      | 'null'
          anInt      | '007'
          aLong      | 1.5
          aFloat     | 16777217
          aFloat     | 1234567.89
          aFloat     | 1.0E300
          aFloat     | 1.0E-300
          aDouble    | 9007199254740993
          aDouble    | 0.12345678901234567890123
          decimal    | ''
          id         | ''
          id         | 'AAAAAAAAAAAAAAAAAAAAAA=='
          unit       | 1
          unit       | '1'
          unit       | ''
          month      | 5
          month      | '5'
          yearMonth  | [2027,3]
          instant    | 1799000000000
          instant    | '1799000000000'
          instant    | 1.5
          instant    | ''
          offset     | 1799000000000
          zoned      | 1799000000000
          local      | '2027-03-01T23:00:00Z'
          day        | 20270301
          day        | '2027-03-01T23:00:00Z'
          day        | '2027-03-01T23:00:00'
          day        | [2027,3,1]
          time       | '2027-03-01T23:00:00'
          duration   | 5000
          period     | 5
          date       | 1799000000
          date       | '2027-03-01'
          date       | '2027-03-01T23:00:00'
          date       | '2027-03-01T23:00:00.000000001Z'
          calendar   | 1799000000
          sqlDate    | 1799020800000
          sqlDate    | '2027-03-01T23:00:00.000+00:00'
          sqlDate    | '2027-02-31'
          timestamp  | 1799000000
          timestamp  | '2027-03-01T23:00:00'
          bytes      | [200]
          flags      | [7]
          floats     | [16777217]
          list       | [1,200]
          byByte     | {'200':'a'}
          byInt      | {'7':'a','007':'b'}
          byDate     | {'1799000000':'a'}
          number     | 19.999999999999999999
          object     | 0.12345678901234567890123
          object     | {'a':[19.999999999999999999]}
          atomicFlag | 7
          atomicInt  | 4294967297
          asText     | 1799000000000
          asText     | '1799000000000'
          flagText   | 7
          dayText    | 20270301
          dayText    | ''
          dateText   | 1799000000
          sqlText    | 0
          someInt    | ''
          someDouble | 9007199254740993
          """)
  void aValueThatWouldChangeMakesTheJobUnreadable(String field, String json) {
    assertThat(read(field, json))
        .isInstanceOfSatisfying(
            Unreadable.class, job -> assertThat(job.why()).hasMessageContaining("field " + field));
  }

  static List<Arguments> fitting() {
    Instant noon = Instant.parse("2027-03-01T12:00:00Z");
    return List.of(
        arguments("aByte", "-128", (byte) -128),
        arguments("flag", "'true'", true),
        arguments("anInt", "'7'", 7),
        arguments("aLong", "7", 7L),
        arguments("aFloat", "16777216", 16777216f),
        arguments("aFloat", "0.10", 0.1f),
        arguments("aFloat", "7.038531E-26", 7.038531E-26f),
        arguments("aDouble", "7", 7d),
        // Java 17 and later versions write this double differently.
        arguments("aDouble", "1.9999999999999998E23", Double.valueOf("2e23")),
        arguments("aDouble", "2.0E23", Double.valueOf("2e23")),
        arguments("decimal", "0.10", new BigDecimal("0.10")),
        arguments("text", "0.10", "0.10"),
        arguments("number", "0.10", 0.1),
        arguments("object", "[7,0.5,5000000000]", List.of(7, 0.5, 5_000_000_000L)),
        arguments("asText", "'2027-03-01T12:00:00Z'", noon),
        arguments("dayText", "'01/03/2027'", LocalDate.of(2027, 3, 1)),
        arguments("year", "2027", Year.of(2027)),
        arguments("instant", "'2027-03-01T12:00:00.000+00:00'", noon),
        arguments("instant", "'2027-03-01T13:00:00+01:00'", noon),
        arguments("date", "'2027-03-01T12:00:00Z'", Date.from(noon)),
        arguments("day", "'2027-03-01'", LocalDate.of(2027, 3, 1)),
        arguments("bytes", "[1,-1]", new byte[] {1, -1}));
  }

  @ParameterizedTest
  @MethodSource("fitting")
  void aValueThatFitsIsRead(String field, String json, Object value) throws Exception {
    Job job = read(field, json);

    assertThat(job).isInstanceOf(Changed.class);
    assertThat(((Optional<?>) Changed.class.getMethod(field).invoke(job)).orElseThrow())
        .isEqualTo(value);
  }

  record Formatted(
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant instant,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) boolean flag,
      @JsonFormat(pattern = "dd/MM/yyyy") List<LocalDate> days,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER, pattern = "MINUTES") Duration minutes,
      @JsonFormat(pattern = "MINUTES") Duration span,
      @JsonFormat(shape = JsonFormat.Shape.STRING) Date date)
      implements Idle {}

  @Test
  void aFieldMayChooseItsOwnFormat() {
    Job job =
        new Formatted(
            Instant.ofEpochSecond(5),
            true,
            List.of(LocalDate.EPOCH),
            Duration.ofHours(1),
            Duration.ofHours(2),
            Date.from(Instant.EPOCH));

    assertThat(Trip.andBack(job)).isEqualTo(job);
  }

  static final class Padded extends JsonSerializer<Object> {
    @Override
    public void serialize(Object value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeString("00000" + (value instanceof OptionalLong some ? some.getAsLong() : value));
    }
  }

  static final class PaddedKey extends JsonSerializer<Long> {
    @Override
    public void serialize(Long value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      out.writeFieldName("00000" + value);
    }
  }

  @JsonSerialize(using = PaddedId.class)
  record Id(long value) {}

  static final class PaddedId extends JsonSerializer<Id> {
    @Override
    public void serialize(Id id, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      provider.defaultSerializeValue(Map.of("value", "00000" + id.value()), out);
    }
  }

  record Serialized(
      @JsonSerialize(using = Padded.class) Long boxed,
      @JsonSerialize(using = Padded.class) int plain,
      @JsonSerialize(using = Padded.class) OptionalLong some,
      @JsonSerialize(keyUsing = PaddedKey.class, contentUsing = Padded.class) Map<Long, Long> map,
      Id id)
      implements Idle {}

  @Test
  void aNumberMayHaveItsOwnSerializer() {
    Job job = new Serialized(7L, 7, OptionalLong.of(7), Map.of(7L, 7L), new Id(7));

    assertThat((String) Trip.store(job).payload).contains("\"boxed\":\"000007\"");
    assertThat(Trip.andBack(job)).isEqualTo(job);
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Floats(float one, List<Floats> nested, float[] array, Map<Float, Float> map)
      implements Idle {}

  @Test
  void aFloatIsNotRoundedTwice() {
    float hard = 7.038531E-26f;
    Job simple = new Jobs.Numbers((byte) 0, (short) 0, ' ', 0, 0, hard, 0, null);
    Floats inner = new Floats(hard, List.of(), new float[] {hard}, Map.of(hard, hard));
    Job nested = new Floats(-hard, List.of(inner), new float[] {Float.NaN}, Map.of());

    assertThat(Trip.andBack(simple)).isEqualTo(simple);
    assertThat(((Floats) Trip.andBack(nested)).nested().get(0))
        .usingRecursiveComparison()
        .withComparatorForType(Float::compare, Float.class)
        .isEqualTo(inner);
  }
}
