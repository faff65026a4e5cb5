package dev.siding.internal.config;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import dev.siding.QueueException;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;

/** Collects settings from a file, the environment and system properties, refusing unknown keys. */
public final class SettingsSources {
  private static final String FILE = "siding.properties";
  private static final String CONFIG = "siding.config";
  private static final String PREFIX = "siding.";

  /** What an editor or a typo makes of the file's name. */
  private static final ImmutableList<String> MISNAMED =
      ImmutableList.of(
          FILE + ".txt",
          "Siding.properties",
          "siding.Properties",
          "SIDING.PROPERTIES",
          "siding.property");

  private final Map<String, Settings.Entry> entries = new LinkedHashMap<>();

  private SettingsSources() {}

  public static Settings only(Properties properties) {
    SettingsSources sources = new SettingsSources();
    sources.addProperties(properties, "the given properties", false);
    return sources.toSettings();
  }

  public static Settings withFile(Path file) {
    return over(SettingsFile.read(file));
  }

  public static Settings discover() {
    return over(discoverFile());
  }

  /** Starts from the file alone, for a host that adds its own layers, each over those before. */
  public static SettingsSources overFile() {
    SettingsSources sources = new SettingsSources();
    sources.addFile(discoverFile());
    return sources;
  }

  public Settings toSettings() {
    return new Settings(entries);
  }

  private static List<SettingsFile.Line> discoverFile() {
    String named = System.getProperty(CONFIG, System.getenv("SIDING_CONFIG"));
    if (named != null) {
      return SettingsFile.read(Path.of(SettingsFile.trim(named)));
    }
    URL resource = Classes.loader().getResource(FILE);
    if (resource != null) {
      return SettingsFile.read(resource, FILE + " on the class path");
    }
    if (Files.exists(Path.of(FILE))) {
      return SettingsFile.read(Path.of(FILE));
    }
    for (String name : MISNAMED) {
      if (Files.exists(Path.of(name)) || Classes.loader().getResource(name) != null) {
        throw new QueueException("Found " + name + " but no " + FILE + ". Rename it.");
      }
    }
    return List.of();
  }

  private static Settings over(List<SettingsFile.Line> file) {
    SettingsSources sources = new SettingsSources();
    sources.addFile(file);
    sources.addEnvironment(System.getenv());
    sources.addProperties(System.getProperties(), "the system properties", true);
    return sources.toSettings();
  }

  private void addFile(List<SettingsFile.Line> lines) {
    Map<String, Settings.Entry> layer = new LinkedHashMap<>();
    for (SettingsFile.Line line : lines) {
      String key = normal(line.key());
      if (!key.startsWith(PREFIX) && Setting.suggestion(key).isEmpty()) {
        // Not shown: a stray line may be part of a password.
        throw new QueueException(
            "The text in "
                + line.where()
                + " is not a setting. Every key starts with \"siding.\", and a comment with #.");
      }
      // With its = missing, the password is part of the key.
      String password = Setting.PASSWORD.key();
      String shown =
          key.startsWith(password) && !key.equals(password) ? password + "..." : line.key();
      add(layer, key, line.value(), Text.printable(shown) + " in " + line.where());
    }
    entries.putAll(layer);
  }

  public void addEnvironment(Map<String, String> variables) {
    Map<String, Settings.Entry> layer = new LinkedHashMap<>();
    variables.forEach(
        (name, value) -> {
          String lower = Ascii.toLowerCase(name);
          if (!lower.startsWith("siding_") || lower.equals("siding_config")) {
            return;
          }
          String key = PREFIX + lower.substring(PREFIX.length()).replace('_', '-');
          String where = "The environment variable " + Text.printable(name);
          Optional<String> meant = Spelling.closest(key, Setting.ALL.keySet(), 2);
          if (Setting.named(key).isPresent()) {
            add(layer, key, value, Text.printable(name) + " in the environment");
          } else if (meant.isPresent()) {
            throw new QueueException(
                where
                    + " is not a setting. Did you mean "
                    + Ascii.toUpperCase(meant.get()).replaceAll("[.-]", "_")
                    + "?");
          } else {
            // Kubernetes makes such variables for any service named siding.
            Log.warn(where + " is not a setting, and is passed over.");
          }
        });
    entries.putAll(layer);
  }

  /** Only where {@code mayNameFile} is {@code siding.config} ignored instead of refused. */
  public void addProperties(Properties properties, String source, boolean mayNameFile) {
    Map<String, Object> all = new TreeMap<>();
    properties.stringPropertyNames().forEach(name -> all.put(name, properties.getProperty(name)));
    // put("siding.workers", 4) makes an entry that getProperty does not see.
    properties.forEach((name, value) -> all.put(name.toString(), value));
    Map<String, Settings.Entry> layer = new LinkedHashMap<>();
    all.forEach(
        (name, value) -> {
          String key = normal(name);
          if (key.startsWith(PREFIX) && !(mayNameFile && name.equals(CONFIG))) {
            String text = value instanceof Class<?> type ? type.getName() : value.toString();
            add(layer, key, text, Text.printable(name) + " in " + source);
          }
        });
    entries.putAll(layer);
  }

  private static void add(
      Map<String, Settings.Entry> layer, String key, String value, String where) {
    if (key.equals(CONFIG)) {
      throw new QueueException(
          where
              + " has no effect there. Set it as the system property siding.config, or as"
              + " SIDING_CONFIG.");
    }
    Setting<?> setting = Setting.require(key, where);
    Settings.Entry earlier =
        layer.put(setting.key(), new Settings.Entry(SettingsFile.trim(value), where));
    if (earlier != null) {
      throw new QueueException(
          setting.key()
              + " is given twice: as "
              + earlier.where()
              + " and as "
              + where
              + ". Keep one.");
    }
  }

  private static String normal(String key) {
    return Ascii.toLowerCase(SettingsFile.trim(key));
  }
}
