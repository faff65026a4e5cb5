package dev.siding.internal.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.QueueException;
import dev.siding.internal.support.Classes;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.stream.Collectors;

/** Settings that have all been checked, each with where it came from. */
public final class Settings {
  public static final Settings NONE = new Settings(Map.of());

  /** A value as typed. {@code where} names it in a message: "siding.workers in app.properties". */
  record Entry(String text, String where) {
    // A record would show the text, which may be a password.
    @Override
    public String toString() {
      return where;
    }
  }

  private final Map<String, Entry> entries;

  Settings(Map<String, Entry> entries) {
    this.entries = entries;
    entries.keySet().forEach(key -> find(Setting.named(key).orElseThrow()));
  }

  @CanIgnoreReturnValue
  public <T> Optional<T> find(Setting<T> setting) {
    Entry entry = entries.get(setting.key());
    if (entry == null) {
      return Optional.empty();
    }
    try {
      Values.checkAlone(entry.text);
      return Optional.of(setting.parser().apply(entry.text));
    } catch (IllegalArgumentException wrong) {
      throw invalid(setting, String.valueOf(wrong.getMessage()));
    }
  }

  /** Each queue that has workers of its own, by its {@linkplain QueueNames#fold folded} name. */
  public Map<String, Integer> workersByQueue() {
    Map<String, Integer> workers = new TreeMap<>();
    for (String key : entries.keySet()) {
      Matcher queue = Setting.QUEUE_WORKERS.matcher(key);
      if (queue.matches()) {
        workers.put(queue.group(1), find(Setting.workersOf(queue.group(1))).orElseThrow());
      }
    }
    return workers;
  }

  /** The folded names of the schedules that any key is about. */
  Set<String> scheduleNames() {
    return entries.keySet().stream()
        .map(ScheduleSettings.KEY::matcher)
        .filter(Matcher::matches)
        .map(key -> key.group(1))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public String where(Setting<?> setting) {
    Entry entry = entries.get(setting.key());
    return entry == null ? setting.key() : entry.where;
  }

  /** The exception for a value that cannot be used. {@code problem} follows the setting's name. */
  public QueueException invalid(Setting<?> setting, String problem) {
    return new QueueException(where(setting) + " " + problem + ".");
  }

  /** A new instance of the class that a setting names. */
  public <T> Optional<T> instance(Setting<String> setting, Class<T> type) {
    return find(setting).map(name -> instantiate(setting, name, type));
  }

  private <T> T instantiate(Setting<String> setting, String name, Class<T> type) {
    Class<?> named =
        Classes.find(name)
            .orElseThrow(
                () ->
                    invalid(
                        setting,
                        "names no class on the class path. Give the full name of a class that"
                            + " implements "
                            + type.getName()));
    if (!type.isAssignableFrom(named)) {
      throw invalid(setting, "names " + name + ", which does not implement " + type.getName());
    }
    try {
      var constructor = named.asSubclass(type).getDeclaredConstructor();
      constructor.trySetAccessible();
      return constructor.newInstance();
    } catch (InvocationTargetException e) {
      throw new QueueException(
          where(setting) + " names " + name + ", whose constructor threw.", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw invalid(
          setting, "names " + name + ", which needs a public constructor with no arguments");
    }
  }
}
