package dev.siding.internal.config;

import com.google.common.base.CharMatcher;
import dev.siding.Schedule;
import dev.siding.internal.cron.CronParser;
import dev.siding.internal.support.Text;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The keys {@code siding.schedule.NAME.*} of one schedule. */
record ScheduleSettings(String name) {
  /** The environment has underscores for dots and dashes alike, so either may stand here. */
  static final Pattern KEY =
      Pattern.compile("siding\\.schedule[.-](.+?)[.-](job|cron|every|zone|overlap|catch-up)");

  ScheduleSettings {
    name = QueueNames.fold(name);
  }

  static Optional<Setting<?>> named(String key) {
    Matcher parts = KEY.matcher(key);
    return parts.matches()
        ? new ScheduleSettings(parts.group(1))
            .all().stream()
                .filter(setting -> setting.key().endsWith("." + parts.group(2)))
                .findFirst()
        : Optional.empty();
  }

  List<Setting<?>> all() {
    return List.of(job(), cron(), every(), zone(), overlap(), catchUp());
  }

  Setting<String> job() {
    return setting("job", Values::text);
  }

  Setting<String> cron() {
    return setting("cron", ScheduleSettings::cronOf);
  }

  Setting<Schedule> every() {
    return setting("every", text -> Schedule.every(Values.duration(text, Duration.ofMillis(10))));
  }

  Setting<ZoneId> zone() {
    return setting("zone", ScheduleSettings::zoneOf);
  }

  Setting<Boolean> overlap() {
    return setting("overlap", Values::flag);
  }

  Setting<Boolean> catchUp() {
    return setting("catch-up", Values::flag);
  }

  private <T> Setting<T> setting(String part, Function<String, T> parser) {
    return new Setting<>("siding.schedule." + name + "." + part, parser);
  }

  private static String cronOf(String text) {
    String expression = Values.text(text);
    try {
      return CronParser.parse(expression).text();
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "is wrong. " + CharMatcher.is('.').trimTrailingFrom(Text.message(e)), e);
    }
  }

  private static ZoneId zoneOf(String text) {
    String id =
        ZoneId.getAvailableZoneIds().stream()
            .filter(Values.text(text)::equalsIgnoreCase)
            .findFirst()
            .orElse(text);
    try {
      return ZoneId.of(id);
    } catch (DateTimeException e) {
      throw Values.wrong(text, "a time zone such as Europe/Oslo or UTC");
    }
  }
}
