package dev.siding.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManualTest {
  private static final Page README = new Page(Path.of("../README.md"));

  @TempDir Path directory;

  static List<Page> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(Path.of("../docs"))) {
      return Stream.concat(
              Stream.of(README),
              docs.filter(file -> file.toString().endsWith(".md")).sorted().map(Page::new))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyExampleCompiles(Page page) throws IOException {
    assertThat(complaints(page)).as(page.file().toString()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "```java\nqueue.shove();\n```",
        "```java\nclass A {\n  void a() {\n    queue.shove();\n  }\n}\n```",
        "- In a list:\n  ```java\n  record A() {}\n  queue.shove();\n  ```"
      })
  void aWrongExampleIsCaught(String text) throws IOException {
    Page page = new Page(Files.writeString(directory.resolve("wrong.md"), text));

    assertThat(complaints(page)).contains("method shove()");
  }

  @Test
  void theFirstExampleRunsAsWritten() throws Exception {
    Files.writeString(directory.resolve("Welcome.java"), README.blocks().get(0));

    // The example's project has no store among its dependencies.
    String classPath =
        Splitter.on(File.pathSeparator)
            .splitToStream(System.getProperty("java.class.path"))
            .filter(entry -> !entry.contains("queue-jdbc") && !entry.contains("queue-json"))
            .collect(Collectors.joining(File.pathSeparator));

    assertThat(Jvm.run(directory, "-cp", classPath, "Welcome.java"))
        .contains("Siding uses the threaded backend", "Welcome, new.user@example.com");
  }

  private String complaints(Page page) throws IOException {
    Path source = Files.writeString(directory.resolve("Blocks.java"), page.source());
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    ToolProvider.findFirst("javac")
        .orElseThrow()
        .run(
            out,
            out,
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-cp",
            System.getProperty("java.class.path"),
            source.toString());
    return text.toString();
  }
}
