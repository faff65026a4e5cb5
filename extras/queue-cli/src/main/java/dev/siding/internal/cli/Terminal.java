package dev.siding.internal.cli;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import com.google.common.base.Strings;
import dev.siding.internal.support.SystemClock;
import dev.siding.internal.support.Text;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All output goes through here, so that no control character in a job's text reaches the terminal.
 */
final class Terminal {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .enable(SerializationFeature.INDENT_OUTPUT)
          .disable(
              SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
              SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .addModules(new Jdk8Module(), new JavaTimeModule())
          .build();

  private static final Pattern BETWEEN_BREAKS = Pattern.compile("[^\\t\\n]+");

  private final PrintWriter out;
  private final PrintWriter err;
  private long lastProgress = SystemClock.nanos();

  Terminal(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  static String safe(String text) {
    return Text.escaped(text);
  }

  /** Logged stack traces hold jobs' text too. Their line breaks and tabs are kept. */
  static void guardStandardError() {
    System.setErr(
        new PrintStream(System.err, true) {
          @Override
          public void print(@Nullable String text) {
            super.print(
                BETWEEN_BREAKS
                    .matcher(String.valueOf(text))
                    .replaceAll(part -> Matcher.quoteReplacement(safe(part.group()))));
          }
        });
  }

  void line(String text) {
    out.println(safe(text));
  }

  /** Text of several lines, indented so that none can pass for the command's own. */
  void block(String text) {
    text.lines().forEach(line -> line("  " + line.replace("\t", "  ")));
  }

  void note(String text) {
    err.println(safe(text));
  }

  /** Says how far a long operation has come, once a second. */
  void progress(long jobs) {
    if (SystemClock.nanos() - lastProgress > Duration.ofSeconds(1).toNanos()) {
      lastProgress = SystemClock.nanos();
      note(jobs(jobs) + " so far...");
    }
  }

  static String jobs(long count) {
    return String.format(Locale.ROOT, "%,d job%s", count, count == 1 ? "" : "s");
  }

  void json(Object value) {
    try {
      out.println(JSON.writeValueAsString(value).replace("\u007f", "\\u007f"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void table(List<List<String>> rows) {
    List<List<String>> cells =
        rows.stream().map(row -> row.stream().map(Terminal::safe).toList()).toList();
    int[] widths = new int[rows.get(0).size()];
    Arrays.setAll(
        widths, column -> cells.stream().mapToInt(row -> row.get(column).length()).max().orElse(0));
    for (List<String> row : cells) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(column -> Strings.padEnd(row.get(column), widths[column], ' '))
              .collect(Collectors.joining("  "))
              .stripTrailing());
    }
  }
}
