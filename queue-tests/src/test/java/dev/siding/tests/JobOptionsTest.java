package dev.siding.tests;

import static dev.siding.JobOptions.defaults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.siding.JobOptions;
import dev.siding.inline.TestQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JobOptionsTest {
  private static final Duration SECOND = Duration.ofSeconds(1);

  static Stream<Arguments> badOptions() {
    return Stream.of(
        bad("A delay must not be negative", () -> defaults().delay(Duration.ofNanos(-1))),
        bad(
            "A delay must be at most 100 years",
            () -> defaults().delay(ChronoUnit.FOREVER.getDuration())),
        bad("before the year 10000", () -> defaults().at(Instant.MAX)),
        bad("maxAttempts must be at least 1", () -> defaults().maxAttempts(0)),
        bad("A timeout must be longer than zero", () -> defaults().timeout(Duration.ZERO)),
        bad("A timeout must not be negative", () -> defaults().timeout(SECOND.negated())),
        bad("A queue name must not be empty", () -> defaults().queue("")),
        bad("A queue name must not be empty", () -> defaults().queue(" ")),
        bad("at most 200 characters", () -> defaults().queue("q".repeat(201))),
        bad("start or end with a space", () -> defaults().queue("mail ")),
        bad("no control character", () -> defaults().queue("ma\nil")),
        bad("half of a surrogate pair", () -> defaults().queue("mail" + (char) 0xD83D)),
        bad("A meta key must not be empty", () -> defaults().meta("", "acme")));
  }

  private static Arguments bad(String complaint, ThrowingCallable writing) {
    return arguments(complaint, writing);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("badOptions")
  void aBadOptionIsRefusedWhereItIsWritten(String complaint, ThrowingCallable writing) {
    assertThatIllegalArgumentException().isThrownBy(writing).withMessageContaining(complaint);
  }

  @Test
  void theMostExtremeOptionsThatAreAllowedWork() {
    TestQueue queue = new TestQueue();
    RunRecorder recorder = new RunRecorder();
    Duration century = Duration.ofDays(36_500);
    queue.push(recorder.job(0), defaults().at(Instant.MIN).queue("q".repeat(200)).timeout(century));
    queue.push(
        recorder.job(1),
        defaults().delay(century).priority(Integer.MAX_VALUE).maxAttempts(Integer.MAX_VALUE));
    queue.push(recorder.job(2), defaults().at(Instant.parse("9999-12-31T23:59:59Z")));

    queue.advance(century);

    assertThat(recorder.ran()).containsExactly(0, 1);
  }

  @Test
  void theLaterOfADelayAndATimeReplacesTheOther() {
    JobOptions delayed = defaults().delay(SECOND);
    JobOptions timed = defaults().at(Instant.EPOCH);

    assertThat(delayed.at(Instant.EPOCH)).isEqualTo(timed);
    assertThat(timed.overriddenBy(delayed)).isEqualTo(delayed);
  }

  @Test
  void overridingKeepsWhatIsNotSetAndMergesMeta() {
    JobOptions own = defaults().queue("mail").priority(5).meta("a", "1").meta("b", "1");

    assertThat(own.overriddenBy(defaults().priority(0).meta("b", "2")))
        .isEqualTo(defaults().queue("mail").priority(0).meta("a", "1").meta("b", "2"));
    assertThat(own.priority()).isEqualTo(5);
  }
}
