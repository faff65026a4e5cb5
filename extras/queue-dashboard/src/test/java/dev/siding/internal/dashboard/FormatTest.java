package dev.siding.internal.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {
  @ParameterizedTest
  @CsvSource({
    "PT0S, 0s",
    "PT0.25S, 250ms",
    "PT1.9S, 1s",
    "PT119S, 119s",
    "PT2M, 2m",
    "PT119M, 119m",
    "PT2H, 2h",
    "PT47H, 47h",
    "P2D, 2d"
  })
  void aDurationIsRoundedDownToAUnitThatReadsWell(Duration time, String shown) {
    assertThat(Format.duration(time)).isEqualTo(shown);
  }
}
