package dev.siding.internal.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StackTraceTest {
  @Test
  void anyTextComesBackAsItWas() {
    List<String> parts =
        List.of(
            "\n",
            "\n",
            "\r\n",
            "\t",
            "\tat ",
            "\tat ...",
            "\t\tat a.B(B.java:1)",
            "Caused by: x",
            "\0",
            "\ud83d",
            "\t... 5 more");
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      String text =
          random
              .ints(random.nextInt(12), 0, parts.size())
              .mapToObj(parts::get)
              .collect(Collectors.joining());
      StackTrace trace = StackTrace.split(text);

      assertThat(trace.join()).isEqualTo(text);
      assertThat(trace.frames()).doesNotContain("\0").doesNotContain("\ud83d");
    }
  }

  @Test
  void errorsFromOnePlaceShareTheirFramesWhateverTheirMessages() {
    List<StackTrace> traces =
        Stream.of("order 1", "order 22\nin two lines")
            .map(message -> new IllegalStateException(message, new IOException(message)))
            .map(error -> StackTrace.split(Throwables.getStackTraceAsString(error)))
            .toList();

    assertThat(traces.get(0).hash()).isNotEmpty().isEqualTo(traces.get(1).hash());
    assertThat(traces.get(1).messages()).hasSizeLessThan(200);
  }
}
