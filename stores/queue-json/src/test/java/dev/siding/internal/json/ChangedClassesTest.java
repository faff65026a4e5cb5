package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import dev.siding.Job;
import dev.siding.JobOptions;
import dev.siding.internal.json.Trip.Idle;
import dev.siding.internal.store.JobSpec;
import dev.siding.internal.store.Unreadable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedClassesTest {
  private static final AtomicBoolean INITIALISED = new AtomicBoolean();

  record Charge(@JsonAlias("amount") int cents, Optional<String> note) implements Idle {}

  static final class NoJob {
    static {
      INITIALISED.set(true);
    }

    private NoJob() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'cents':5}", "{'cents':5,'removed':{'a':[1]}}", "{'amount':5}"})
  void aFieldMayBeRemovedRenamedOrAddedAsAnOptional(String json) {
    assertThat(read(Charge.class, json)).isEqualTo(new Charge(5, Optional.empty()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{}",
        "{'cents':null}",
        "{'cents':''}",
        "{'cents':'null'}",
        "{'cents':0.5}",
        "{'cents':4294967296}",
        "{'cents':false}"
      })
  void aMissingOrUnfitValueIsNeverASilentZero(String json) {
    assertUnreadable(read(Charge.class, json), "the field cents");
  }

  @Test
  void theSameHoldsInPlainClassesAndNestedValues() {
    assertUnreadable(read(Jobs.Child.class, "{'tags':[]}"), "the field id");
    assertUnreadable(read(Jobs.Bean.class, "{'tags':[],'value':null}"), "the field name");
    assertUnreadable(
        read(Jobs.Draw.class, "{'shape':{'@type':'Circle'},'named':{}}"), "the field radius");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "5", "{'cents':", "{'cents':5}{}"})
  void damagedJsonIsUnreadable(String json) {
    assertUnreadable(read(Charge.class, json), "Its JSON is kept");
  }

  @Test
  void aClassThatIsNoJobIsRefusedWithoutBeingInitialised() {
    assertUnreadable(read(NoJob.class, "{}"), "not a Job");
    assertThat(INITIALISED).isFalse();
  }

  @Test
  void aMissingClassIsToldFromAnUnreadableRow() {
    assertThat(((Unreadable) Trip.read("com.old.Gone", "{}")).classMissing()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"com.old.Jobs$Mail", "com.old.Jobs.Mail"})
  void aRenamedClassIsFoundThroughItsAlias(String old) {
    JsonCodec codec =
        Trip.codec(Map.of("siding.aliases", old + " -> " + Jobs.Words.class.getCanonicalName()));

    assertThat(
            codec.decode(
                new JobSpec("com.old.Jobs$Mail", "{\"value\":\"a\"}", JobOptions.defaults())))
        .isEqualTo(new Jobs.Words("a"));
  }

  private static Job read(Class<?> type, String json) {
    return Trip.read(type.getName(), json.replace('\'', '"'));
  }

  private static void assertUnreadable(Job job, String why) {
    assertThat(job)
        .isInstanceOfSatisfying(Unreadable.class, row -> assertThat(row.classMissing()).isFalse());
    assertThatThrownBy(job::run).hasMessageContaining(why);
  }
}
