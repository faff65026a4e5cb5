package dev.siding.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import com.google.common.base.Throwables;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import dev.siding.inline.TestQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;
import dev.siding.spi.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The builder's backend, url and workers. */
class BuilderSettingsTest {
  /** Prints the settings that it is opened with. */
  public static final class Printing implements BackendProvider {
    @Override
    public String name() {
      return "printing";
    }

    @Override
    public List<String> urlSchemes() {
      return List.of("print:");
    }

    @Override
    public Queue open(BackendContext context) {
      System.out.println(
          Stream.of("siding.url", "siding.workers", "siding.capacity")
              .map(key -> context.settings().find(Settings.Key.of(key)).orElseThrow())
              .toList());
      return job -> {};
    }
  }

  static final class Program {
    public static void main(String[] args) {
      Queues.builder().url("PRINT:code").workers(7).build();
      Queues.builder().backend("Printing").build();
    }
  }

  @Test
  void theyOverrideEverySourceAndChooseAProviderFromAnotherLibrary(@TempDir Path directory)
      throws IOException {
    Path services = Files.createDirectories(directory.resolve("META-INF/services"));
    Files.writeString(services.resolve(BackendProvider.class.getName()), Printing.class.getName());
    Files.writeString(
        directory.resolve("siding.properties"), "siding.capacity=5\nsiding.workers=1");

    try (ChildJvm child =
        ChildJvm.of(Program.class)
            .without("logback-classic")
            .with(directory)
            .env("SIDING_URL", "other:environment")
            .property("siding.workers", "3")
            .start()) {
      assertThat(child.awaitExit()).as(child.stderr()).isZero();
      assertThat(child.stdout()).containsExactly("[PRINT:code, 7, 5]", "[other:environment, 3, 5]");
    }
  }

  @Test
  void theyOverridePropertiesThatAreGivenLater() {
    Properties properties = new Properties();
    properties.setProperty("siding.backend", "threaded");

    try (Queue queue = Queues.builder().backend("test").properties(properties).build()) {
      assertThat(queue).isInstanceOf(TestQueue.class);
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        mistake(Queues.builder().workers(-1), "workers", "from 0 to 100000"),
        mistake(Queues.builder().workers(0), "workers", "0"),
        mistake(Queues.builder().backend(" "), "backend", "is empty"),
        mistake(Queues.builder().backend("inlne"), "backend", "Did you mean inline?"),
        mistake(Queues.builder().backend("other://app:hunter2@localhost"), "backend", "no class"),
        mistake(Queues.builder().url("other://app:hunter2@localhost"), "url", "fits no backend"),
        mistake(Queues.builder().url("'other://app:hunter2@localhost'"), "url", "in quotes"));
  }

  private static Arguments mistake(Queues.Builder builder, String method, String advice) {
    return Arguments.argumentSet(method + ": " + advice, builder, method, advice);
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeNamesTheCallAndShowsNoPassword(
      Queues.Builder builder, String method, String advice) {
    assertThatExceptionOfType(QueueException.class)
        .isThrownBy(builder.properties(new Properties())::build)
        .withMessageContainingAll("Queues.Builder." + method + "(...)", advice)
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("hunter2"));
  }

  @Test
  void nullIsRefusedAtOnce() {
    assertThatNullPointerException()
        .isThrownBy(() -> Queues.builder().url(null))
        .withMessage("url");
  }
}
