package dev.siding.internal.store;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The format of a {@link KeyRecord}'s text: lines, each of which is one value, or a list of words
 * between spaces. No value holds a line break.
 */
public record KeyText(List<String> lines) {
  public static KeyText of(KeyRecord key) {
    return new KeyText(Splitter.on('\n').splitToList(key.text()));
  }

  /** An {@link Iterable} becomes a list of words. */
  public static String format(Object... lines) {
    return Arrays.stream(lines)
        .map(
            line ->
                line instanceof Iterable<?> words ? Joiner.on(' ').join(words) : line.toString())
        .collect(Collectors.joining("\n"));
  }

  public String text(int line) {
    return lines.get(line);
  }

  public long number(int line) {
    return Long.parseLong(text(line));
  }

  public List<String> words(int line) {
    return Splitter.on(' ').omitEmptyStrings().splitToList(text(line));
  }

  public long[] numbers(int line) {
    return words(line).stream().mapToLong(Long::parseLong).toArray();
  }
}
