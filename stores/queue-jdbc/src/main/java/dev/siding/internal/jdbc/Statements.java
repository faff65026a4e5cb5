package dev.siding.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;

/** Reads the SQL in this jar. */
final class Statements {
  private Statements() {}

  /** The statements of common.sql and of one dialect, by the name in the comment above each. */
  static ImmutableMap<String, String> of(DatabaseType type) {
    String text = read("common.sql") + "\n" + read(type.backend + ".sql");
    ImmutableMap.Builder<String, String> statements = ImmutableMap.builder();
    for (String section : Iterables.skip(Splitter.on("-- name: ").split(text), 1)) {
      int end = section.indexOf('\n');
      statements.put(section.substring(0, end).strip(), withoutComments(section.substring(end)));
    }
    return statements.buildOrThrow();
  }

  /** The script that makes one format from the one before. */
  static String migration(DatabaseType type, int format) {
    return read("/dev/siding/jdbc/" + type.backend + "/" + format + ".sql");
  }

  static List<String> split(String script) {
    return Splitter.onPattern(";(\\R|$)")
        .trimResults()
        .omitEmptyStrings()
        .splitToList(withoutComments(script));
  }

  private static String withoutComments(String sql) {
    return sql.lines()
        .filter(line -> !line.startsWith("--"))
        .collect(Collectors.joining("\n"))
        .strip();
  }

  private static String read(String resource) {
    try {
      return Resources.toString(Resources.getResource(Statements.class, resource), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
