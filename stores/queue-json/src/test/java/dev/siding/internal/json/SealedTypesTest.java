package dev.siding.internal.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.siding.Job;
import dev.siding.internal.json.Trip.Idle;
import dev.siding.internal.store.Unreadable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each of the nested interfaces is the same application after another deploy. */
@SuppressWarnings("SameNameButDifferent")
class SealedTypesTest {
  interface First {
    sealed interface Event {}

    interface Order {
      record Cancelled(long id) implements Event {}
    }

    record Tell(Event event) implements Idle {}
  }

  interface Added {
    sealed interface Event {
      record Cancelled(long id) implements Event {}
    }

    interface Account {
      record Cancelled(long id) implements Event {}
    }

    interface Order {
      record Cancelled(long id) implements Event {}
    }

    enum Signal implements Event {
      STOP {}
    }

    record Tell(Event event) implements Idle {}
  }

  interface Renamed {
    sealed interface Event {}

    interface Account {
      record Cancelled(long id) implements Event {}
    }

    interface Order {
      @JsonTypeName("Cancelled")
      record Voided(long id) implements Event {}
    }

    record Tell(Event event) implements Idle {}
  }

  interface Annotated {
    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    sealed interface Event {}

    interface Account {
      record Cancelled(long id) implements Event {}
    }

    interface Order {
      record Cancelled(long id) implements Event {}
    }

    record Tell(Event event) implements Idle {}
  }

  private static final String WAITING =
      (String) Trip.store(new First.Tell(new First.Order.Cancelled(7))).payload;

  /** As the first release wrote it. */
  private static final String BY_SIMPLE_NAME = "{\"event\":{\"@type\":\"Cancelled\",\"id\":7}}";

  private static final List<Added.Event> ADDED =
      List.of(new Added.Account.Cancelled(7), new Added.Event.Cancelled(7), Added.Signal.STOP);

  @Test
  void aWaitingJobKeepsItsSubtypeWhenANamesakeIsAdded() {
    assertThat(Trip.read(Added.Tell.class.getName(), WAITING))
        .isEqualTo(new Added.Tell(new Added.Order.Cancelled(7)));
    assertThat(Trip.read(Annotated.Tell.class.getName(), WAITING))
        .isEqualTo(new Annotated.Tell(new Annotated.Order.Cancelled(7)));
  }

  @Test
  void namesakesAreToldApart() {
    assertThat(ADDED.stream().map(Added.Tell::new))
        .allSatisfy(job -> assertThat(Trip.andBack(job)).isEqualTo(job));
  }

  @Test
  void anOlderWorkerDoesNotTakeANewSubtypeForItsNamesake() {
    for (Added.Event event : ADDED) {
      String stored = (String) Trip.store(new Added.Tell(event)).payload;
      assertUnreadable(Trip.read(First.Tell.class.getName(), stored), "the field event");
    }
  }

  @Test
  void aSimpleNameIsReadOnlyIfOneSubtypeHasIt() {
    assertThat(Trip.read(First.Tell.class.getName(), BY_SIMPLE_NAME))
        .isEqualTo(new First.Tell(new First.Order.Cancelled(7)));
    for (Class<?> type : List.of(Added.Tell.class, Annotated.Tell.class)) {
      assertUnreadable(
          Trip.read(type.getName(), BY_SIMPLE_NAME), "the field event", "@JsonTypeName");
    }
  }

  @Test
  void aRenamedSubtypeIsFoundByItsOldName() {
    Job job = new Renamed.Tell(new Renamed.Order.Voided(7));
    Job namesake = new Renamed.Tell(new Renamed.Account.Cancelled(7));

    assertThat(Trip.read(Renamed.Tell.class.getName(), WAITING)).isEqualTo(job);
    assertThat(Trip.read(Renamed.Tell.class.getName(), BY_SIMPLE_NAME)).isEqualTo(job);
    assertThat(Trip.andBack(job)).isEqualTo(job);
    assertThat(Trip.andBack(namesake)).isEqualTo(namesake);
  }

  private static void assertUnreadable(Job job, String... words) {
    assertThat(job)
        .isInstanceOfSatisfying(
            Unreadable.class, row -> assertThat(row.why()).hasMessageContainingAll(words));
  }
}
