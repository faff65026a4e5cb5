package dev.siding.internal.support;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;

/** The bounds on what users write in options. Each check throws where the value is written. */
public final class Validation {
  /** Keeps every time within a long of microseconds. */
  public static final Duration LONGEST = Duration.ofDays(36_500);

  private static final int LONGEST_NAME = 200;

  private Validation() {}

  /** Names are indexed as they are, so they must be text that every store can hold. */
  @CanIgnoreReturnValue
  public static String name(String name, String what) {
    requireNonNull(name, what);
    checkArgument(!name.isBlank(), "%s must not be empty.", what);
    checkArgument(
        name.length() <= LONGEST_NAME,
        "%s must have at most %s characters, not %s.",
        what,
        LONGEST_NAME,
        name.length());
    for (int i = 0; i < name.length(); i += Character.charCount(name.codePointAt(i))) {
      int type = Character.getType(name.codePointAt(i));
      if (type == Character.CONTROL || type == Character.SURROGATE) {
        throw new IllegalArgumentException(
            what
                + " must hold no control character or half of a surrogate pair: \""
                + Text.printable(name)
                + "\".");
      }
    }
    return name;
  }

  /** A queue's name must also be one that settings can spell. */
  @CanIgnoreReturnValue
  public static String queueName(String name) {
    name(name, "A queue name");
    checkArgument(
        name.equals(name.strip()),
        "A queue name must not start or end with a space: \"%s\".",
        name);
    return name;
  }

  @CanIgnoreReturnValue
  public static Duration notNegative(Duration duration, String what) {
    checkArgument(
        !requireNonNull(duration, what).isNegative(),
        "%s must not be negative, but is %s.",
        what,
        duration);
    checkArgument(
        duration.compareTo(LONGEST) <= 0,
        "%s must be at most 100 years, but is %s.",
        what,
        duration);
    return duration;
  }

  @CanIgnoreReturnValue
  public static Duration positive(Duration duration, String what) {
    checkArgument(!notNegative(duration, what).isZero(), "%s must be longer than zero.", what);
    return duration;
  }

  /** Whether {@link #queueName} would take it. */
  public static boolean isQueueName(String name) {
    try {
      queueName(name);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
