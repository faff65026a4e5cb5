package dev.siding.internal.engine;

import com.google.common.base.Splitter;
import dev.siding.internal.Recurring;
import dev.siding.internal.store.Key;
import java.util.List;

/**
 * What all processes know of one schedule. Its times are the wall clock's.
 *
 * @param next its next tick
 * @param lastJob the job of its last run; 0 if none
 * @param lastTick its last tick, or when it was first declared
 * @param declarer the newest process known to have this definition
 */
record ScheduleKey(
    String name,
    long next,
    long lastJob,
    long lastTick,
    long declarer,
    String type,
    String definition) {
  static final String PREFIX = "schedule/";

  static ScheduleKey of(Key key) {
    List<String> lines = Splitter.on('\n').splitToList(key.text());
    return new ScheduleKey(
        key.name().substring(PREFIX.length()),
        key.time(),
        key.counter(),
        Long.parseLong(lines.get(0)),
        Long.parseLong(lines.get(1)),
        lines.get(2),
        lines.get(3));
  }

  Key toKey() {
    return new Key(
        PREFIX + name, lastJob, next, lastTick + "\n" + declarer + "\n" + type + "\n" + definition);
  }

  boolean isDefinedAs(Recurring recurring) {
    return definition.equals(recurring.schedule().toString()) && type.equals(typeOf(recurring));
  }

  static String typeOf(Recurring recurring) {
    return recurring.job().getClass().getName();
  }
}
