package dev.siding.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.fixtures.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** Runs the command in a process of its own, which lacks the classes of {@link Shop}. */
record Shell(String url) {
  static final Path SHOP_CLASSES = Path.of("target", "test-classes").toAbsolutePath();

  record Output(String out, String err) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }
  }

  ChildJvm.Builder command(String... args) {
    return ChildJvm.of(Siding.class)
        .classPath(
            Splitter.on(File.pathSeparator)
                .omitEmptyStrings()
                .splitToStream(System.getProperty("java.class.path"))
                .map(Path::of)
                .filter(entry -> !entry.endsWith("test-classes"))
                .toList())
        .env("SIDING_URL", url)
        .args(args);
  }

  @CanIgnoreReturnValue
  Output exits(int code, String... args) throws IOException {
    try (ChildJvm child = command(args).start()) {
      assertThat(child.awaitExit()).as("%s%n%s", child.stdout(), child.stderr()).isEqualTo(code);
      return new Output(String.join("\n", child.stdout()), child.stderr());
    }
  }
}
