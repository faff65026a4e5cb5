package dev.siding.internal.config;

import com.google.common.base.CharMatcher;
import dev.siding.Job;
import dev.siding.QueueException;
import dev.siding.Schedule;
import dev.siding.internal.cron.CronParser;
import dev.siding.internal.support.Text;
import dev.siding.spi.RecurringJob;
import dev.siding.spi.Settings;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The keys {@code siding.schedule.NAME.*} of one schedule. */
public record ScheduleSettings(String name) {
  /** The environment has underscores for dots and dashes alike, so either may stand here. */
  private static final Pattern KEY =
      Pattern.compile("siding\\.schedule[.-](.+?)[.-](job|cron|every|zone|overlap|catch-up)");

  public ScheduleSettings {
    name = QueueNames.fold(name);
  }

  /** The schedules from code, followed by those from the settings. */
  public static List<RecurringJob> merge(List<RecurringJob> fromCode, Settings settings) {
    List<RecurringJob> all = new ArrayList<>(fromCode);
    settings.entries().keySet().stream()
        .map(KEY::matcher)
        .filter(Matcher::matches)
        .map(key -> key.group(1))
        .distinct()
        .sorted()
        .forEach(name -> all.add(new ScheduleSettings(name).read(settings)));
    Set<String> names = new HashSet<>();
    for (RecurringJob recurring : all) {
      if (!names.add(QueueNames.fold(recurring.name()))) {
        throw new QueueException(
            "There are two schedules named " + recurring.name() + ". Rename one.");
      }
    }
    return List.copyOf(all);
  }

  private RecurringJob read(Settings settings) {
    Optional<String> cron = settings.find(cron());
    Optional<Schedule> every = settings.find(every());
    Optional<ZoneId> zone = settings.find(zone());
    if (cron.isPresent() == every.isPresent()) {
      throw settings.invalid(
          cron(),
          (cron.isPresent() ? "cannot go with " : "is missing, and so is ")
              + every().key()
              + ". Give one of the two");
    }
    if (every.isPresent() && zone.isPresent()) {
      throw settings.invalid(zone(), "has no effect on a fixed interval. Remove it");
    }
    Schedule schedule =
        every.orElseGet(() -> Schedule.cron(cron.orElseThrow(), zone.orElse(ZoneOffset.UTC)));
    return new RecurringJob(
        name,
        schedule
            .overlap(settings.find(overlap()).orElse(false))
            .catchUp(settings.find(catchUp()).orElse(true)),
        settings
            .instance(job(), Job.class)
            .orElseThrow(
                () ->
                    settings.invalid(job(), "is missing. Give the class name of the job to push")));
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

  private Setting<String> job() {
    return setting("job", Values::text);
  }

  private Setting<String> cron() {
    return setting("cron", ScheduleSettings::cronOf);
  }

  private Setting<Schedule> every() {
    return setting("every", text -> Schedule.every(Values.duration(text, Duration.ofMillis(10))));
  }

  private Setting<ZoneId> zone() {
    return setting("zone", ScheduleSettings::zoneOf);
  }

  private Setting<Boolean> overlap() {
    return setting("overlap", Values::flag);
  }

  private Setting<Boolean> catchUp() {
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
