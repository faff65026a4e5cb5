package dev.siding.spi;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.Schedule;
import dev.siding.internal.support.Validation;

/** A job and its schedule, under the name by which all processes know them. */
public record RecurringJob(String name, Schedule schedule, Job job) {
  public RecurringJob {
    Validation.name(name, "A schedule's name");
    requireNonNull(schedule, "schedule");
    requireNonNull(job, "job");
  }
}
