package dev.siding.examples;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A page of the manual, as one Java class.
 *
 * <p>A {@code java} block may hold imports, types and statements. Imports and types that start at
 * the block's left edge serve the whole page. Each block's statements become a method of their own.
 * Every page also has {@link #IMPORTS} and the members of {@link Given}.
 */
record Page(Path file) {
  private static final String IMPORTS =
      """
      import static org.junit.jupiter.api.Assertions.*;
      import dev.siding.*;
      import dev.siding.Queue;
      import dev.siding.inline.*;
      import dev.siding.threaded.*;
      import java.nio.file.*;
      import java.sql.Connection;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import org.junit.jupiter.api.*;
      """;

  private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```java *\n(.*?)^\\1```");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*;");

  /** Ends on its first line, or at the next brace on the left edge. */
  private static final Pattern TYPE =
      Pattern.compile("(?m)^(@.*\n)*([a-z]+ )*(class|record|interface|enum) (.*\\}$|(?s:.*?)^\\})");

  List<String> blocks() throws IOException {
    return BLOCK
        .matcher(Files.readString(file).replace("\r\n", "\n"))
        .results()
        .map(block -> block.group(2).replaceAll("(?m)^" + block.group(1), ""))
        .toList();
  }

  String source() throws IOException {
    StringBuilder imports = new StringBuilder(IMPORTS);
    StringBuilder members = new StringBuilder();
    int number = 0;
    for (String block : blocks()) {
      imports.append(all(IMPORT, block));
      members.append(all(TYPE, block));
      String statements = TYPE.matcher(IMPORT.matcher(block).replaceAll("")).replaceAll("");
      members.append("void block%d() throws Exception {%n%s}%n".formatted(++number, statements));
    }
    return "%sclass Blocks extends %s {%n%s}".formatted(imports, Given.class.getName(), members);
  }

  private static String all(Pattern part, String block) {
    return part.matcher(block).results().map(MatchResult::group).collect(joining("\n", "", "\n"));
  }
}
