package dev.siding.internal.config;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.QueueException;
import dev.siding.Schedule;
import dev.siding.internal.support.Validation;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A job and its schedule, under the name by which all processes know them. */
public record RecurringJob(String name, Schedule schedule, Job job) {
  public RecurringJob {
    Validation.name(name, "A schedule's name");
    requireNonNull(schedule, "schedule");
    requireNonNull(job, "job");
  }

  /** Those from code, and those from the settings. */
  public static List<RecurringJob> all(List<RecurringJob> fromCode, Settings settings) {
    List<RecurringJob> all = new ArrayList<>(fromCode);
    settings.scheduleNames().forEach(name -> all.add(read(name, settings)));
    Set<String> names = new HashSet<>();
    for (RecurringJob recurring : all) {
      if (!names.add(QueueNames.fold(recurring.name))) {
        throw new QueueException(
            "There are two schedules named " + recurring.name + ". Rename one.");
      }
    }
    return List.copyOf(all);
  }

  private static RecurringJob read(String name, Settings settings) {
    ScheduleSettings keys = new ScheduleSettings(name);
    Optional<String> cron = settings.find(keys.cron());
    Optional<Schedule> every = settings.find(keys.every());
    Optional<ZoneId> zone = settings.find(keys.zone());
    if (cron.isPresent() == every.isPresent()) {
      throw settings.invalid(
          keys.cron(),
          (cron.isPresent() ? "cannot go with " : "is missing, and so is ")
              + keys.every().key()
              + ". Give one of the two");
    }
    if (every.isPresent() && zone.isPresent()) {
      throw settings.invalid(keys.zone(), "has no effect on a fixed interval. Remove it");
    }
    Schedule schedule =
        every.orElseGet(() -> Schedule.cron(cron.orElseThrow(), zone.orElse(ZoneOffset.UTC)));
    return new RecurringJob(
        name,
        schedule
            .overlap(settings.find(keys.overlap()).orElse(false))
            .catchUp(settings.find(keys.catchUp()).orElse(true)),
        settings
            .instance(keys.job(), Job.class)
            .orElseThrow(
                () ->
                    settings.invalid(
                        keys.job(), "is missing. Give the class name of the job to push")));
  }
}
