package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.google.common.base.Throwables;
import dev.siding.Job;
import dev.siding.Secret;
import dev.siding.internal.json.Trip.Idle;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.support.Text;
import java.util.AbstractList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Secrets that Jackson writes in some other way than as a field of their own. */
class DisguisedSecretsTest {
  private static final String SECRET = "hunter2";
  private static final String SHOWN = "ann";

  record Token(@Secret @JsonValue String value) implements Idle {
    @JsonCreator
    Token {}
  }

  record Wrapper(@JsonValue Token token) {
    @JsonCreator
    Wrapper {}
  }

  record Key(@Secret String value) {
    @JsonCreator
    static Key of(String value) {
      return new Key(value);
    }

    @Override
    public String toString() {
      return value;
    }
  }

  @JsonSerialize(using = ToStringSerializer.class)
  record Custom(@Secret String value) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    Custom {}

    @Override
    public String toString() {
      return value;
    }
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Pair(int number, @Secret String value) implements Idle {}

  record Login(String user, @Secret String password) {}

  record Name(String first) {}

  record ByValue(String user, Token token) implements Idle {}

  record Wrapped(String user, Wrapper wrapper) implements Idle {}

  record Contained(String user, Map<String, List<Optional<Token>>> tokens) implements Idle {}

  record Generic(String user, Jobs.Box<Token> box) implements Idle {}

  record AsKey(String user, Map<Key, Integer> keys) implements Idle {}

  record AsValueKey(String user, Map<Token, Integer> keys) implements Idle {}

  record ByClass(String user, Custom custom) implements Idle {}

  record ByField(String user, @JsonSerialize(using = ToStringSerializer.class) Key key)
      implements Idle {}

  record ByContent(
      String user, @JsonSerialize(contentUsing = ToStringSerializer.class) List<Key> keys)
      implements Idle {}

  record AsArray(String user, Pair pair) implements Idle {}

  record AsArrayHere(String user, @JsonFormat(shape = JsonFormat.Shape.ARRAY) Login login)
      implements Idle {}

  record Renamed(String user, @Secret @JsonProperty("pw") String password) implements Idle {}

  record Derived(String user, @Secret String token) implements Idle {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    String header() {
      return "Bearer " + token;
    }
  }

  record Spoofed(Map<String, String> form, @Secret String token) implements Idle {}

  static final class Unwrapped implements Idle {
    @JsonUnwrapped Login login = new Login(SHOWN, SECRET);
  }

  static final class Prefixed implements Idle {
    @JsonUnwrapped(prefix = "db_")
    Login login = new Login(SHOWN, SECRET);
  }

  static final class UnwrappedSecret implements Idle {
    String user = SHOWN;
    @Secret @JsonUnwrapped Name name = new Name(SECRET);
  }

  static final class Headers {
    @Secret @JsonAnyGetter @JsonAnySetter Map<String, String> all = new LinkedHashMap<>();
  }

  record AnyFields(String user, Headers headers) implements Idle {}

  static List<Job> jobs() {
    Token token = new Token(SECRET);
    Key key = new Key(SECRET);
    Headers headers = new Headers();
    headers.all.put("key", SECRET);
    return List.of(
        new ByValue(SHOWN, token),
        new Wrapped(SHOWN, new Wrapper(token)),
        new Contained(SHOWN, Map.of("a", List.of(Optional.empty(), Optional.of(token)))),
        new Generic(SHOWN, new Jobs.Box<>(token)),
        new AsKey(SHOWN, Map.of(key, 1)),
        new AsValueKey(SHOWN, Map.of(token, 1)),
        new ByClass(SHOWN, new Custom(SECRET)),
        new ByField(SHOWN, key),
        new ByContent(SHOWN, List.of(key)),
        new AsArray(SHOWN, new Pair(1, SECRET)),
        new AsArrayHere(SHOWN, new Login("", SECRET)),
        new Renamed(SHOWN, SECRET),
        new Derived(SHOWN, SECRET),
        new Spoofed(Map.of("@secret:x", SHOWN), SECRET),
        new Unwrapped(),
        new Prefixed(),
        new UnwrappedSecret(),
        new AnyFields(SHOWN, headers));
  }

  @ParameterizedTest
  @MethodSource("jobs")
  void itIsMaskedAndTheOtherFieldsAreNot(Job job) {
    assertThat(maskedEverywhere(job)).contains(SHOWN);
  }

  @Test
  void aJobThatIsItselfWrittenSoIsMaskedWhole() {
    assertThat(maskedEverywhere(new Token(SECRET))).contains("***");
    assertThat(maskedEverywhere(new Pair(1, SECRET))).contains("***");
  }

  private static String maskedEverywhere(Job job) {
    JobSpec stored = Trip.store(job);
    String json = (String) stored.payload;
    for (int length = 0; length <= json.length(); length++) {
      assertThat(SecretFields.mask(json.substring(0, length))).doesNotContain("hu");
    }
    assertThat(Text.describe(job)).doesNotContain(SECRET);
    assertThat(Trip.andBack(job)).usingRecursiveComparison().isEqualTo(job);
    return Trip.codec(Map.of()).describe(stored);
  }

  @Test
  void oneThatWasStoredWithNoMarkIsStillRead() {
    assertThat(Trip.read(Token.class.getName(), "\"hunter2\"")).isEqualTo(new Token(SECRET));
  }

  @Test
  void anUnwrappedFieldThatWasNotStoredIsMissedToo() {
    assertThat(catchThrowable(Trip.read(Prefixed.class.getName(), "{\"db_user\":\"a\"}")::run))
        .hasMessageContaining("db_password");
  }

  record Loose(@Secret Map<String, Object> value) implements Idle {}

  record OneWay(@Secret @JsonSerialize(using = ToStringSerializer.class) Name value)
      implements Idle {}

  @Test
  void aRefusalNamesTheSecretFieldAndQuotesNothingOfIt() {
    for (Job job :
        List.of(
            new Loose(Map.of(SECRET, 1L)),
            new Loose(Map.of(SECRET, Thread.currentThread())),
            new OneWay(new Name(SECRET)))) {
      assertThat(Throwables.getStackTraceAsString(catchThrowable(() -> Trip.store(job))))
          .contains("field value")
          .doesNotContain(SECRET);
    }
  }

  private static final AtomicInteger SEARCHES = new AtomicInteger();

  static final class Cache extends AbstractList<String> {
    @Override
    public String get(int index) {
      throw new IndexOutOfBoundsException(index);
    }

    @Override
    public int size() {
      SEARCHES.incrementAndGet();
      return 0;
    }
  }

  @SuppressWarnings("ImmutableEnumChecker")
  enum Named {
    PLAIN,
    WITH_BODY {};

    final Cache cache = new Cache();
    final Login login = new Login(SHOWN, SECRET);
  }

  @SuppressWarnings("ImmutableEnumChecker")
  enum Coded {
    ONE;

    @JsonValue final String code = "1";
    final Cache cache = new Cache();
  }

  enum Keyed {
    ONE;

    @Secret @JsonValue final String key = SECRET;
  }

  record Enums(List<Named> named, Coded coded, Map<Coded, Integer> keys, Keyed keyed)
      implements Idle {
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    int count() {
      return named.size();
    }
  }

  @Test
  void anEnumIsMaskedOnlyIfWrittenAsItsSecretAndIsNotSearchedAtEachPush() {
    Job job = new Enums(List.of(Named.values()), Coded.ONE, Map.of(Coded.ONE, 1), Keyed.ONE);
    String shown = Trip.codec(Map.of()).describe(Trip.store(job));
    int searches = SEARCHES.get();

    assertThat(Trip.andBack(job)).isEqualTo(job);

    assertThat(SEARCHES).hasValue(searches);
    assertThat(shown).contains("PLAIN", "WITH_BODY", "\"coded\":\"1\"").doesNotContain(SECRET);
  }
}
