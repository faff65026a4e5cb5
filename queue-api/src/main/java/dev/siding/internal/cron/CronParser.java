package dev.siding.internal.cron;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads crontab's syntax. What other dialects add is read where it has one meaning, and else
 * refused by name.
 */
public final class CronParser {
  private static final int LONGEST = 1000;
  private static final Pattern ITEM = Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/(\\d{1,4}))?");
  private static final ImmutableMap<String, String> SHORTHANDS =
      ImmutableMap.of(
          "@YEARLY",
          "0 0 1 1 *",
          "@ANNUALLY",
          "0 0 1 1 *",
          "@MONTHLY",
          "0 0 1 * *",
          "@WEEKLY",
          "0 0 * * 0",
          "@DAILY",
          "0 0 * * *",
          "@MIDNIGHT",
          "0 0 * * *",
          "@HOURLY",
          "0 * * * *");

  /** Patterns of other dialects, and what to say of each. */
  private static final ImmutableMap<Pattern, String> FOREIGN =
      ImmutableMap.of(
          Pattern.compile("^@EVERY"),
              "@every is from Go's cron. Use Schedule.every, or the setting that ends in .every",
          Pattern.compile("^@REBOOT"), "@reboot is no schedule. Push the job at start-up",
          Pattern.compile("^(CRON_)?TZ="),
              "a zone does not go in the expression. Give it beside it",
          Pattern.compile("#"),
              "# (the nth weekday of a month) is from Quartz, and is not supported",
          Pattern.compile("(\\d|\\bL)W\\b"),
              "W (the nearest weekday) is from Quartz, and is not supported",
          Pattern.compile("\\bL-\\d"),
              "L-n (days before a month's end) is from Quartz, and is not supported",
          Pattern.compile("(\\d|SUN|MON|TUE|WED|THU|FRI|SAT)L\\b"),
              "L after a weekday (the last in a month) is from Quartz, and is not supported",
          Pattern.compile("\\bH\\b"), "H (a hashed value) is from Jenkins, and is not supported",
          Pattern.compile("~"),
              "~ (a random value) is from OpenBSD and cronie, and is not supported");

  private record Field(String title, int least, int most, List<String> names) {}

  private static final Field SECOND = new Field("second", 0, 59, List.of());
  private static final Field MINUTE = new Field("minute", 0, 59, List.of());
  private static final Field HOUR = new Field("hour", 0, 23, List.of());
  private static final Field DAY = new Field("day of the month", 1, 31, List.of());
  private static final Field MONTH =
      new Field("month", 1, 12, Arrays.stream(java.time.Month.values()).map(Enum::name).toList());
  private static final Field WEEKDAY =
      new Field(
          "day of the week",
          0,
          7,
          List.of("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"));

  private final String typed;

  private CronParser(String typed) {
    this.typed = typed;
  }

  public static Cron parse(String expression) {
    return new CronParser(expression).parse();
  }

  private Cron parse() {
    check(typed.length() <= LONGEST, "it is over " + LONGEST + " characters long");
    String text = Ascii.toUpperCase(CharMatcher.whitespace().trimAndCollapseFrom(typed, ' '));
    FOREIGN.forEach((pattern, why) -> check(!pattern.matcher(text).find(), why));
    check(
        !text.startsWith("@") || SHORTHANDS.containsKey(text),
        "the shorthands are " + Ascii.toLowerCase(String.join(", ", SHORTHANDS.keySet())));
    List<String> fields =
        new ArrayList<>(
            Splitter.on(' ').omitEmptyStrings().splitToList(SHORTHANDS.getOrDefault(text, text)));
    check(fields.size() != 7, "it has 7 fields. A year field is from Quartz, and is not supported");
    check(
        fields.size() == 5 || fields.size() == 6,
        "it has "
            + fields.size()
            + (fields.size() == 1 ? " field" : " fields")
            + ". It needs minute, hour, day of the month, month and day of the week, with"
            + " seconds in front if wanted");
    if (fields.size() == 5) {
      fields.add(0, "0");
    }
    check(
        !fields.get(2).equals("?") && !fields.get(4).equals("?"),
        "? may stand only for a day. With a year at the end, as AWS has it, leave the year out");
    check(
        !fields.get(3).equals("?") || !fields.get(5).matches(".*\\d.*"),
        "with ? it may be meant for Quartz, where 1 is Sunday, while here 1 is Monday. Write the"
            + " days of the week as names");
    String days = fields.get(3).equals("?") ? "*" : fields.get(3);
    String weekdays = fields.get(5).equals("?") ? "*" : fields.get(5);
    long weekdayBits = bits(weekdays, WEEKDAY);
    Cron cron =
        new Cron(
            text.startsWith("@") ? Ascii.toLowerCase(text) : text,
            bits(fields.get(0), SECOND),
            bits(fields.get(1), MINUTE),
            bits(fields.get(2), HOUR),
            bits(days, DAY),
            bits(fields.get(4), MONTH),
            (weekdayBits | weekdayBits >>> 7) & 0x7f,
            !days.startsWith("*") && !weekdays.startsWith("*"));
    check(cron.canFire(), "it can never fire, since no such date exists");
    return cron;
  }

  private long bits(String list, Field field) {
    long bits = 0;
    for (String item : Splitter.on(',').split(list)) {
      bits |= item.equals("L") && field.equals(DAY) ? 1 : range(item, field);
    }
    return bits;
  }

  private long range(String item, Field field) {
    Matcher parts = ITEM.matcher(item);
    check(
        parts.matches(),
        "\""
            + Text.printable(item)
            + "\" in the "
            + field.title
            + " is not a value, a range or a step");
    boolean stepped = parts.group(3) != null;
    int first = parts.group(1) == null ? field.least : value(parts.group(1), field);
    int last =
        parts.group(2) != null
            ? value(parts.group(2), field)
            : parts.group(1) == null || stepped ? field.most : first;
    int step = stepped ? Integer.parseInt(parts.group(3)) : 1;
    int span = field.most - field.least + 1;
    check(
        step >= 1 && step <= span,
        "the step in the "
            + field.title
            + " must be from 1 to "
            + span
            + ". For a longer interval use Schedule.every");
    if (field.equals(WEEKDAY) && last == 0 && first > 0) {
      last = 7;
    }
    check(
        first <= last || !stepped,
        "the range "
            + item
            + " wraps around and has a step, which dialects read differently. List the values");
    long bits = 0;
    // A range such as FRI-MON wraps around.
    for (int offset = 0; offset <= Math.floorMod(last - first, span); offset += step) {
      bits |= 1L << (field.least + (first - field.least + offset) % span);
    }
    return bits;
  }

  private int value(String text, Field field) {
    int named =
        Iterables.indexOf(
            field.names, name -> name.equals(text) || name.substring(0, 3).equals(text));
    int value =
        named >= 0 ? field.least + named : text.matches("\\d{1,4}") ? Integer.parseInt(text) : -1;
    check(
        value >= field.least && value <= field.most,
        "the "
            + field.title
            + " is "
            + text
            + ", but must be from "
            + field.least
            + " to "
            + field.most
            + (field.names.isEmpty() ? "" : ", or a name"));
    return value;
  }

  private void check(boolean holds, String problem) {
    checkArgument(
        holds,
        "\"%s\" is not a cron expression that can be used: %s.",
        Text.printable(typed),
        problem);
  }
}
