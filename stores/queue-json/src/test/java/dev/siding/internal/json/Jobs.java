package dev.siding.internal.json;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multimap;
import dev.siding.internal.json.Trip.Idle;
import java.io.File;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
import java.time.DayOfWeek;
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
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Currency;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ExecutorService;

/** Jobs of the shapes that users write. */
@SuppressWarnings("ArrayRecordComponent")
final class Jobs {
  private Jobs() {}

  record Empty() implements Idle {}

  record Words(String value) implements Idle {}

  record Any(Object value) implements Idle {}

  record Box<T>(T value) implements Idle {}

  record Boxes(Box<Long> one, List<Box<Instant>> many) implements Idle {}

  record Numbers(byte b, short s, char c, int i, long l, float f, double d, Long boxed)
      implements Idle {}

  record Big(BigDecimal decimal, BigInteger integer) implements Idle {}

  record Moments(
      Instant instant,
      OffsetDateTime offset,
      ZonedDateTime zoned,
      LocalDateTime local,
      LocalDate date,
      LocalTime time,
      OffsetTime offsetTime,
      Year year,
      YearMonth yearMonth,
      MonthDay monthDay,
      Month month,
      DayOfWeek day,
      ZoneId zone,
      ZoneOffset zoneOffset)
      implements Idle {
    static Moments at(ZonedDateTime t) {
      return new Moments(
          t.toInstant(),
          t.toOffsetDateTime(),
          t,
          t.toLocalDateTime(),
          t.toLocalDate(),
          t.toLocalTime(),
          t.toOffsetDateTime().toOffsetTime(),
          Year.from(t),
          YearMonth.from(t),
          MonthDay.from(t),
          t.getMonth(),
          t.getDayOfWeek(),
          t.getZone(),
          t.getOffset());
    }
  }

  record Spans(Duration duration, Period period) implements Idle {}

  record Library(UUID id, URI uri, Locale locale, Currency currency, Path path, File file)
      implements Idle {}

  record Maybe(Optional<String> text, OptionalInt number, List<Optional<Long>> list)
      implements Idle {}

  record Rows(byte[] bytes, char[] chars, double[][] grid, String[] names) implements Idle {}

  record Containers(List<Long> list, Set<String> set, Map<String, List<Words>> map)
      implements Idle {}

  record Keys(
      Map<Long, String> longs,
      Map<UUID, String> ids,
      Map<LocalDate, String> dates,
      Map<Month, String> months)
      implements Idle {}

  record Concrete(
      HashSet<String> hashed,
      TreeMap<String, Integer> sorted,
      EnumSet<Month> months,
      Deque<String> deque)
      implements Idle {}

  record Guava(ImmutableList<Long> list, ImmutableSet<String> set, ImmutableMap<String, Words> map)
      implements Idle {}

  record Multi(Multimap<String, Object> value) implements Idle {}

  record Sorted(SortedSet<String> value) implements Idle {}

  record Keyed(Map<Words, String> value) implements Idle {}

  record Callback(Runnable value) implements Idle {}

  record Service(ExecutorService value) implements Idle {}

  record Threaded(Thread value) implements Idle {}

  record Builder(StringJoiner value) implements Idle {}

  record Stream(InputStream value) implements Idle {}

  record Chain(Chain value) implements Idle {}

  record Family(Parent value) implements Idle {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Sparse(String value) implements Idle {}

  record Derived(List<String> names) implements Idle {
    Derived {
      names = List.copyOf(names);
    }

    public int getCount() {
      return names.size();
    }
  }

  record Doubling(int value) implements Idle {
    Doubling {
      value *= 2;
    }
  }

  sealed interface Shape {}

  record Circle(double radius) implements Shape {}

  sealed interface Compound extends Shape {}

  record Group(List<Shape> shapes) implements Compound {}

  record Nothing() implements Compound {}

  enum Mark implements Shape {
    DOT
  }

  record Draw(Shape shape, Optional<Shape> other, Map<String, Shape> named) implements Idle {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
  interface Payment {}

  record Card(String number) implements Payment {}

  record Pay(Payment value) implements Idle {}

  enum Chore implements Idle {
    SWEEP,
    DUST {
      @Override
      public String toString() {
        return "dusting";
      }
    }
  }

  static class Parent implements Idle {
    private final long id;

    Parent(long id) {
      this.id = id;
    }

    long id() {
      return id;
    }
  }

  static final class Child extends Parent {
    final List<String> tags;

    Child(long id, String... tags) {
      super(id);
      this.tags = List.of(tags);
    }
  }

  static final class Bean implements Idle {
    String name = "unnamed";
    final List<String> tags = new ArrayList<>(List.of("first"));
    Bean value;
    transient Thread scratch;

    public String getName() {
      return "Dear " + name;
    }
  }
}
