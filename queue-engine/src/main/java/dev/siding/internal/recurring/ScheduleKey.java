package dev.siding.internal.recurring;

import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import dev.siding.spi.RecurringJob;

/**
 * What all processes know of one schedule. Its times are the wall clock's.
 *
 * @param next its next tick
 * @param lastJob the job of its last run; 0 if none
 * @param lastTick its last tick, or when it was first declared
 * @param lastRun when it last pushed a job
 * @param requested whether someone has asked for a run apart from its ticks
 * @param declarer the newest process known to have this definition
 */
public record ScheduleKey(
    String name,
    long next,
    long lastJob,
    long lastTick,
    long lastRun,
    boolean requested,
    long declarer,
    String type,
    String definition) {
  public static final String PREFIX = "schedule/";

  public static ScheduleKey of(KeyRecord key) {
    KeyText text = KeyText.of(key);
    return new ScheduleKey(
        key.name().substring(PREFIX.length()),
        key.time(),
        key.counter(),
        text.number(0),
        text.number(1),
        Boolean.parseBoolean(text.text(2)),
        text.number(3),
        text.text(4),
        text.text(5));
  }

  KeyRecord toKey() {
    return new KeyRecord(
        PREFIX + name,
        lastJob,
        next,
        KeyText.format(lastTick, lastRun, requested, declarer, type, definition));
  }

  ScheduleKey asRequested() {
    return new ScheduleKey(
        name, next, lastJob, lastTick, lastRun, true, declarer, type, definition);
  }

  boolean isDue(long now) {
    return requested || next <= now;
  }

  boolean isDefinedAs(RecurringJob recurring) {
    return definition.equals(recurring.schedule().toString()) && type.equals(typeOf(recurring));
  }

  static String typeOf(RecurringJob recurring) {
    return recurring.job().getClass().getName();
  }
}
