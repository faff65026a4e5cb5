package dev.siding.internal.config;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.siding.internal.support.Text;
import dev.siding.internal.support.Validation;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads settings' values. Each refusal completes the sentence "siding.key in file ...". */
final class Values {
  private static final Pattern NUMBER = Pattern.compile("\\+?\\d{1,10}");
  private static final Pattern DURATION = Pattern.compile("(\\d{1,12}) ?(ms|s|m|h|d)");
  private static final Pattern COMMENT = Pattern.compile("\\s(#|//|;)");
  private static final Pattern QUOTE = Pattern.compile("^[\"'\\p{Pi}]");
  private static final Pattern ANOTHER_SETTING =
      Pattern.compile("(?i)siding\\.[a-z.-]+\\s*=|siding\\.password");

  private static final ImmutableMap<String, ChronoUnit> UNITS =
      ImmutableMap.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private static final Pattern SIZE = Pattern.compile("(\\d{1,10}) ?([a-z]*)");
  private static final ImmutableMap<String, Integer> SIZE_UNITS =
      ImmutableMap.of("", 1, "b", 1, "kb", 1000, "kib", 1 << 10, "mb", 1_000_000, "mib", 1 << 20);
  private static final int LARGEST_SIZE = 256 << 20;
  private static final Pattern ALIAS =
      Pattern.compile("([\\p{L}\\p{N}_$.]+)\\s*->\\s*([\\p{L}\\p{N}_$.]+)");

  private Values() {}

  /**
   * Comes before any message that shows a value, which might otherwise hold the password's line.
   */
  static void checkAlone(String text) {
    checkArgument(
        !ANOTHER_SETTING.matcher(text).find(),
        "runs on into another setting. Give each its own line, with no backslash at the end");
  }

  /** Free text is never shown, since a URL may hold a password. */
  static String text(String text) {
    checkArgument(!text.isEmpty(), "is empty. Give it a value, or remove it");
    checkArgument(!QUOTE.matcher(text).find(), "is in quotes. Remove them");
    checkArgument(
        !COMMENT.matcher(text).find(), "ends in a comment. Move that to a line of its own");
    return text;
  }

  static int number(String text, int least, int most) {
    long number = NUMBER.matcher(text(text)).matches() ? Long.parseLong(text) : Long.MIN_VALUE;
    if (number < least || number > most) {
      throw wrong(text, "a whole number from " + least + " to " + most);
    }
    return (int) number;
  }

  static boolean flag(String text) {
    return switch (Ascii.toLowerCase(text(text))) {
      case "true" -> true;
      case "false" -> false;
      default -> throw wrong(text, "true or false");
    };
  }

  /** A number of bytes. A kilobyte is 1,000 of them and a kibibyte 1,024. */
  static int size(String text) {
    Matcher size = SIZE.matcher(Ascii.toLowerCase(text(text)));
    Integer unit = size.matches() ? SIZE_UNITS.get(size.group(2)) : null;
    long bytes = unit == null ? 0 : Long.parseLong(size.group(1)) * unit;
    if (bytes < 1 || bytes > LARGEST_SIZE) {
      throw wrong(text, "a size from 1B to 256MiB, such as 500kB, 64KiB or 1MiB");
    }
    return (int) bytes;
  }

  /** From old class names, written with dots alone, to new ones. */
  static Map<String, String> aliases(String text) {
    Map<String, String> aliases = new HashMap<>();
    for (String pair : Splitter.on(',').trimResults().omitEmptyStrings().split(text(text))) {
      Matcher names = ALIAS.matcher(pair);
      if (!names.matches()
          || aliases.put(names.group(1).replace('$', '.'), names.group(2)) != null) {
        throw wrong(
            pair,
            "pairs such as com.old.Mail -> com.app.SendMail between commas, with each old name"
                + " once");
      }
    }
    return aliases;
  }

  static Duration duration(String text) {
    return duration(text, Duration.ZERO);
  }

  static Duration duration(String text, Duration least) {
    Matcher simple = DURATION.matcher(Ascii.toLowerCase(text(text)));
    try {
      Duration duration =
          simple.matches()
              ? Duration.of(
                  Long.parseLong(simple.group(1)), requireNonNull(UNITS.get(simple.group(2))))
              : Duration.parse(text);
      if (duration.compareTo(least) < 0 || duration.compareTo(Validation.LONGEST) > 0) {
        throw wrong(
            text,
            "a duration from " + Text.duration(least) + " to " + Text.duration(Validation.LONGEST));
      }
      return duration;
    } catch (DateTimeException e) {
      throw wrong(text, "a duration with its unit, such as 500ms, 25s, 5m, 2h, 7d or PT25S");
    }
  }

  static IllegalArgumentException wrong(String text, String wanted) {
    return new IllegalArgumentException(
        "is \"" + Text.printable(text) + "\". It must be " + wanted);
  }
}
