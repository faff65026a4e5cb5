package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.siding.Job;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
  private final Job job = () -> {};

  @Test
  void everyAttemptGetsAPositiveBackoffOfAtMostSixHours() {
    IntStream attempts =
        IntStream.concat(IntStream.rangeClosed(1, 10_000), IntStream.of(Integer.MAX_VALUE));

    assertThat(attempts.mapToObj(job::backoff))
        .allSatisfy(
            backoff -> assertThat(backoff).isPositive().isLessThanOrEqualTo(Duration.ofHours(6)));
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 3", "3, 9", "9, 6561", "11, 21600"})
  void itTriplesAndIsShortenedAtRandomByUpToAQuarter(int attempt, long seconds) {
    Set<Duration> drawn =
        Stream.generate(() -> job.backoff(attempt)).limit(100).collect(Collectors.toSet());

    assertThat(drawn)
        .hasSizeGreaterThan(1)
        .allSatisfy(
            backoff -> assertThat(backoff.toMillis()).isBetween(seconds * 750, seconds * 1000));
  }
}
