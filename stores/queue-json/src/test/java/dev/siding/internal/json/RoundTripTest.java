package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.util.concurrent.MoreExecutors;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.PushException;
import dev.siding.inline.TestQueue;
import java.io.File;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RoundTripTest {
  private static final UUID ID = new UUID(1, -1);

  static List<Job> ordinary() {
    ZonedDateTime twice =
        ZonedDateTime.parse("2030-11-03T01:30:00.000000001-04:00[America/New_York]");
    Jobs.Bean bean = new Jobs.Bean();
    bean.name = null;
    bean.tags.add("second");
    return List.of(
        new Jobs.Empty(),
        new Jobs.Words(null),
        new Jobs.Words(""),
        new Jobs.Words("\0 \" \\ \n \ud800 \u2028 \ud83d\ude82 '; --"),
        new Jobs.Sparse(null),
        new Jobs.Derived(List.of("a")),
        new Jobs.Any(Map.of("a", List.of(1, "two", 3.5, true, Long.MAX_VALUE))),
        new Jobs.Box<>("text"),
        new Jobs.Boxes(
            new Jobs.Box<>(1L), List.of(new Jobs.Box<>(Instant.MAX), new Jobs.Box<>(Instant.MIN))),
        new Jobs.Numbers(
            Byte.MIN_VALUE,
            Short.MIN_VALUE,
            '\0',
            Integer.MIN_VALUE,
            Long.MIN_VALUE,
            Float.NaN,
            Double.NEGATIVE_INFINITY,
            null),
        new Jobs.Numbers((byte) 0, (short) 0, ' ', 0, 0, -0f, -0d, 1L),
        new Jobs.Big(new BigDecimal("1.10"), BigInteger.TEN.pow(100)),
        new Jobs.Big(new BigDecimal("1E+400"), BigInteger.ZERO),
        Jobs.Moments.at(twice),
        Jobs.Moments.at(twice.withLaterOffsetAtOverlap()),
        Jobs.Moments.at(twice.withZoneSameInstant(ZoneOffset.UTC)),
        Jobs.Moments.at(twice.withZoneSameInstant(ZoneId.of("UTC"))),
        Jobs.Moments.at(twice.withYear(-44)),
        new Jobs.Spans(Duration.ofNanos(-1), Period.of(1, -14, 40)),
        new Jobs.Library(
            ID,
            URI.create("urn:a:b"),
            Locale.CANADA_FRENCH,
            Currency.getInstance("EUR"),
            Path.of("../a b"),
            new File("c")),
        new Jobs.Library(null, null, Locale.forLanguageTag("zh-Hant-TW"), null, Path.of(""), null),
        new Jobs.Maybe(
            Optional.of(""), OptionalInt.empty(), List.of(Optional.empty(), Optional.of(1L))),
        new Jobs.Rows(
            new byte[] {-1, 0},
            new char[] {'a'},
            new double[][] {{Double.NaN}, {}},
            new String[] {null}),
        new Jobs.Containers(
            Arrays.asList(1L, null),
            Set.of("b", "a", "c"),
            Map.of("", List.of(), "\0\ud83d\ude82", List.of(new Jobs.Words("a")))),
        new Jobs.Containers(ImmutableList.of(1L), ImmutableSet.of("z", "a"), ImmutableMap.of()),
        new Jobs.Keys(
            Map.of(-1L, "a"),
            Map.of(ID, "b"),
            Map.of(LocalDate.EPOCH, "c"),
            new EnumMap<>(Map.of(Month.MAY, "d"))),
        new Jobs.Concrete(
            new HashSet<>(Set.of("a", "q")),
            new TreeMap<>(Map.of("a", 1)),
            EnumSet.of(Month.MAY),
            new ArrayDeque<>(List.of("a"))),
        new Jobs.Guava(
            ImmutableList.of(1L),
            ImmutableSet.of("z", "a"),
            ImmutableMap.of("z", new Jobs.Words("a"), "a", new Jobs.Words("z"))),
        new Jobs.Draw(
            new Jobs.Group(List.of(new Jobs.Circle(1), new Jobs.Nothing(), Jobs.Mark.DOT)),
            Optional.of(new Jobs.Circle(2)),
            Map.of("a", new Jobs.Nothing())),
        new Jobs.Pay(new Jobs.Card("1")),
        Jobs.Chore.SWEEP,
        Jobs.Chore.DUST,
        new Jobs.Parent(7),
        new Jobs.Child(7, "a"),
        bean,
        chain(150));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("ordinary")
  void anOrdinaryJobComesBackTheSame(Job job) {
    assertThat(Trip.andBack(job))
        .hasSameClassAs(job)
        .usingRecursiveComparison()
        .withComparatorForType(Double::compare, Double.class)
        .withComparatorForType(Float::compare, Float.class)
        .isEqualTo(job);
  }

  @SuppressWarnings("JavaUtilDate")
  static List<Job> unstorable() {
    Jobs.Bean loop = new Jobs.Bean();
    loop.value = new Jobs.Bean();
    loop.value.value = loop;
    List<Object> inItself = new ArrayList<>();
    inItself.add(List.of(inItself));
    return List.of(
        new Jobs.Any(1L),
        new Jobs.Any(Double.NaN),
        new Jobs.Any(Map.of("id", ID)),
        new Jobs.Any(Map.of(1, "a")),
        new Jobs.Any(Collections.singletonMap(null, "a")),
        new Jobs.Any(Set.of("a")),
        new Jobs.Any(new Object()),
        new Jobs.Any(new java.util.Date(0)),
        new Jobs.Any(inItself),
        new Jobs.Box<>(new Jobs.Words("a")),
        new Jobs.Multi(ArrayListMultimap.create(ImmutableListMultimap.of("a", 1L))),
        new Jobs.Sorted(new TreeSet<>(Comparator.<String>reverseOrder())),
        new Jobs.Keyed(Map.of(new Jobs.Words("a"), "b")),
        new Jobs.Callback(() -> {}),
        new Jobs.Service(MoreExecutors.newDirectExecutorService()),
        new Jobs.Threaded(Thread.currentThread()),
        new Jobs.Builder(new StringJoiner(",")),
        new Jobs.Stream(InputStream.nullInputStream()),
        new Jobs.Family(new Jobs.Child(1)),
        new Jobs.Pay(new Jobs.Payment() {}),
        new Jobs.Doubling(1),
        loop,
        chain(100_000));
  }

  @ParameterizedTest(name = "{index}", autoCloseArguments = false)
  @MethodSource("unstorable")
  void aJobThatWouldChangeIsRefusedNamingTheField(Job job) {
    assertThatThrownBy(() -> Trip.store(job))
        .isInstanceOf(PushException.class)
        .hasMessageContaining(job.getClass().getName())
        .hasMessageContaining("the field value");
  }

  private static Job chain(int depth) {
    Jobs.Chain chain = null;
    for (int i = 0; i < depth; i++) {
      chain = new Jobs.Chain(chain);
    }
    return chain;
  }

  @Test
  void theJsonIsReadable() {
    assertThat(Trip.store(new Jobs.Draw(new Jobs.Circle(1.5), Optional.empty(), Map.of())).payload)
        .isEqualTo("{\"shape\":{\"@type\":\"Circle\",\"radius\":1.5},\"other\":null,\"named\":{}}");
  }

  @Test
  void aTransientFieldIsLeftBehind() {
    Jobs.Bean bean = new Jobs.Bean();
    bean.scratch = Thread.currentThread();

    assertThat(((Jobs.Bean) Trip.andBack(bean)).scratch).isNull();
  }

  @Test
  void aLambdaOrAnonymousClassIsRefusedWithTheRecordToWrite() {
    String address = ID.toString();
    Job anonymous =
        new Job() {
          @Override
          public void run() {
            System.out.println(address);
          }
        };

    assertThatThrownBy(() -> Trip.store(anonymous))
        .hasMessageContaining("record MyJob(String address)");
    assertThatThrownBy(() -> Trip.store(() -> System.out.println(address)))
        .hasMessageContaining("record MyJob(String ");
  }

  @Test
  void theLimitOnSizeCountsBytesAndMeta() {
    JsonCodec codec = Trip.codec(Map.of("siding.max-payload", "1KiB"));
    Job fits = new Jobs.Words("é".repeat(506));

    assertThat(codec.decode(codec.encode(fits, JobOptions.defaults()))).isEqualTo(fits);
    assertThatThrownBy(() -> codec.encode(fits, JobOptions.defaults().meta("a", "b")))
        .hasMessageContaining("siding.max-payload");
    assertThatThrownBy(() -> Trip.store(new Jobs.Words("a".repeat(1 << 20))))
        .hasMessageContaining("siding.max-payload");
  }

  @Test
  void aTestQueueMakesTheSameTrip() {
    TestQueue queue = new TestQueue();
    List<Long> ids = new ArrayList<>(List.of(1L));
    queue.push(new Jobs.Containers(ids, Set.of(), Map.of()));
    ids.clear();

    assertThatThrownBy(() -> queue.push(new Jobs.Any(1L))).hasMessageContaining("the field value");
    assertThatThrownBy(() -> queue.push(() -> {})).isInstanceOf(PushException.class);
    assertThat(queue.jobs()).containsExactly(new Jobs.Containers(List.of(1L), Set.of(), Map.of()));
  }

  @Test
  void metaHasALimitOfItsOwnSinceItIsReadWithTheRow() {
    JsonCodec codec = Trip.codec(Map.of());
    JobOptions full = JobOptions.defaults().meta("note", "é".repeat(8190));

    assertThat(codec.encode(new Jobs.Empty(), full).options).isEqualTo(full);
    assertThatThrownBy(() -> codec.encode(new Jobs.Empty(), full.meta("a", "")))
        .isInstanceOf(PushException.class)
        .hasMessageContainingAll("16385 bytes", "16384", "\"note\"");
  }
}
