package dev.siding.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FailureLogBoundsTest {
  private final List<String> lines = new CopyOnWriteArrayList<>();
  private final List<String> traces = new CopyOnWriteArrayList<>();
  private final Throwable error = new IllegalStateException("down");
  private Duration now = Duration.ZERO;
  private final FailureLog log = new FailureLog(() -> now.toNanos());

  private void fail(Object subject) {
    log.write(
        (message, trace) -> (trace == null ? lines : traces).add(message),
        subject,
        () -> "It failed.",
        error);
  }

  @Test
  void aRepeatedStackTraceIsLoggedAgainEachMinute() {
    for (int i = 0; i < 100_000; i++) {
      now = Duration.ofMillis(i);
      fail("mail");
    }
    log.flush();

    assertThat(traces).hasSize(20);
    assertThat(lines)
        .hasSizeLessThan(200)
        .startsWith("It failed. java.lang.IllegalStateException: down");
    assertThat(lines.get(lines.size() - 1)).contains("more failures of one kind", "down");
  }

  @Test
  void failuresThatAreAllOfDifferentKindsAreBoundedToo() {
    for (int i = 0; i < 10_000; i++) {
      fail(i);
    }
    log.flush();

    assertThat(traces).hasSize(50);
    assertThat(lines).hasSizeLessThan(60).anyMatch(line -> line.contains("of many kinds"));
  }
}
