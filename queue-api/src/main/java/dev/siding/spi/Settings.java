package dev.siding.spi;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.support.Classes;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** A queue's settings, all checked, each with where it came from. */
public final class Settings {
  /** Every setting at its default. */
  public static final Settings NONE = new Settings(Map.of());

  /** The name of a setting, and how its value is read. */
  public interface Key<T> {
    /** A setting that is read as text, such as {@code siding.url}. */
    static Key<String> of(String key) {
      return new Setting<>(key, text -> text);
    }

    /** The name, in lower case. */
    String key();

    /**
     * Reads a value.
     *
     * @throws IllegalArgumentException whose message can follow the setting's name in a sentence
     */
    T parse(String text);
  }

  /** A value as typed. {@code where} names it in a message: "siding.workers in app.properties". */
  public record Entry(String text, String where) {
    /** Leaves out the text, which may be a password. */
    @Override
    public String toString() {
      return where;
    }
  }

  private final Map<String, Entry> entries;

  /**
   * Checks these values, which are given by their settings' names.
   *
   * @throws QueueException if a name or a value is wrong
   */
  public Settings(Map<String, Entry> entries) {
    this.entries = Collections.unmodifiableMap(new LinkedHashMap<>(entries));
    this.entries.forEach((key, entry) -> find(Setting.require(key, entry.where)));
  }

  /** The values that were given, by their settings' names. */
  public Map<String, Entry> entries() {
    return entries;
  }

  /** The value, if one was given. */
  @CanIgnoreReturnValue
  public <T> Optional<T> find(Key<T> setting) {
    try {
      return Optional.ofNullable(entries.get(setting.key()))
          .map(entry -> setting.parse(entry.text));
    } catch (IllegalArgumentException wrong) {
      throw invalid(setting, String.valueOf(wrong.getMessage()));
    }
  }

  /**
   * Each named queue that has workers of its own. The names are in lower case, with dashes for
   * dots, underscores and spaces.
   */
  public Map<String, Integer> workersByQueue() {
    return Setting.workersByQueue(this);
  }

  /** Names a setting and its source, for a message. */
  public String where(Key<?> setting) {
    Entry entry = entries.get(setting.key());
    return entry == null ? setting.key() : entry.where;
  }

  /** The exception for a value that cannot be used. {@code problem} follows the setting's name. */
  public QueueException invalid(Key<?> setting, String problem) {
    return new QueueException(where(setting) + " " + problem + ".");
  }

  /** A new instance of the class that a setting names. */
  public <T> Optional<T> instance(Key<String> setting, Class<T> type) {
    return find(setting).map(name -> instantiate(setting, name, type));
  }

  private <T> T instantiate(Key<String> setting, String name, Class<T> type) {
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
