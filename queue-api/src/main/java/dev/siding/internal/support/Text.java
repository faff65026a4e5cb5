package dev.siding.internal.support;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.regex.Pattern;

/** Turns users' objects into text for messages, whatever their own methods do. */
public final class Text {
  private static final int LIMIT = 300;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** One short line that names a job or an error. */
  public static String describe(Object value) {
    try {
      return printable(value instanceof Throwable ? value.toString() : Masking.describe(value));
    } catch (Throwable broken) {
      return value.getClass().getName();
    }
  }

  /** The text cut short, with line breaks and other control characters written as escapes. */
  public static String printable(String text) {
    return escaped(Ascii.truncate(text, LIMIT, "..."));
  }

  /** As {@link #printable}, at any length. */
  public static String escaped(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted(match.group().codePointAt(0)));
  }

  public static String message(Throwable error) {
    try {
      return Strings.nullToEmpty(error.getMessage());
    } catch (Throwable broken) {
      return "";
    }
  }

  public static String stackTrace(Throwable error) {
    try {
      return Throwables.getStackTraceAsString(error).stripTrailing();
    } catch (Throwable broken) {
      return describe(error);
    }
  }

  /** A duration as the settings write it, to the nearest unit that still reads well. */
  public static String duration(Duration duration) {
    long seconds = duration.getSeconds();
    if (seconds < 10 && duration.getNano() != 0) {
      return duration.toMillis() + "ms";
    }
    if (seconds < 120) {
      return seconds + "s";
    }
    if (seconds < 7200) {
      return duration.toMinutes() + "m";
    }
    return duration.toDays() < 2 ? duration.toHours() + "h" : duration.toDays() + "d";
  }
}
