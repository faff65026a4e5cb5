package dev.siding.internal.spring;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.siding.internal.config.Setting;
import dev.siding.internal.config.SettingsSources;
import dev.siding.spi.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.springframework.core.env.CompositePropertySource;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Reads {@code siding.*} from Spring's property sources, as loosely spelt as Boot allows. */
final class EnvironmentSettings {
  private static final String PREFIX = "siding.";
  private static final String DASHBOARD = "sidingdashboard";
  private static final Pattern LIST_INDEX =
      Pattern.compile("(\\[\\d+]|(?<=_QUEUES|_ALIASES|_MDC)_\\d+_?)$");
  private static final ImmutableSet<String> LOGIN =
      ImmutableSet.of(Setting.USER.key(), Setting.PASSWORD.key());
  private static final ImmutableMap<String, String> KEYS =
      Maps.uniqueIndex(Setting.ALL.keySet(), EnvironmentSettings::letters);

  private final ConfigurableEnvironment environment;
  private final SettingsSources sources = SettingsSources.overFile();

  private EnvironmentSettings(ConfigurableEnvironment environment) {
    this.environment = environment;
  }

  static Settings read(ConfigurableEnvironment environment) {
    EnvironmentSettings settings = new EnvironmentSettings(environment);
    // The context closes the queue, and at the right moment.
    settings.add("the starter", Map.of(Setting.SHUTDOWN_HOOK.key(), "false"));
    Lists.reverse(environment.getPropertySources().stream().toList()).forEach(settings::addSource);
    return settings.sources.toSettings();
  }

  private void addSource(PropertySource<?> source) {
    if (source instanceof CompositePropertySource composite) {
      Lists.reverse(List.copyOf(composite.getPropertySources())).forEach(this::addSource);
    } else if (source instanceof SystemEnvironmentPropertySource variables) {
      // An environment can hold dotted names too, and Boot reads those as they are.
      add("the environment", values(variables, PREFIX));
      Map<String, String> named = new HashMap<>();
      values(variables, "siding_")
          .forEach(
              (name, value) -> named.put(Ascii.toUpperCase(name).replaceAll("[.-]", "_"), value));
      sources.addEnvironment(named);
    } else if (source instanceof EnumerablePropertySource<?> properties) {
      add(shortName(source), values(properties, PREFIX));
    }
  }

  private void add(String where, Map<String, String> values) {
    Properties properties = new Properties();
    properties.putAll(values);
    sources.addProperties(properties, where, true);
  }

  /** A list, in YAML or in numbered variables, becomes its items between commas. */
  private Map<String, String> values(EnumerablePropertySource<?> source, String prefix) {
    Map<String, String> values = new HashMap<>();
    for (String name : source.getPropertyNames()) {
      String key = plain(name);
      if (Ascii.toLowerCase(key).startsWith(prefix) && !letters(key).startsWith(DASHBOARD)) {
        String value = environment.resolvePlaceholders(String.valueOf(source.getProperty(name)));
        values.merge(
            KEYS.getOrDefault(letters(key), key.replaceFirst("(?i)catch_?up$", "catch-up")),
            value,
            (earlier, later) -> LIST_INDEX.matcher(name).find() ? earlier + "," + later : later);
      }
    }
    // ${DB_PASSWORD:} is how one file serves a machine whose store needs no login.
    values
        .keySet()
        .removeIf(
            key ->
                LOGIN.contains(key) && environment.resolvePlaceholders("${" + key + "}").isEmpty());
    return values;
  }

  private static String plain(String name) {
    // Spring leaves a file's byte-order mark, read as Latin-1, in its first key.
    String key = LIST_INDEX.matcher(name.replaceFirst("^\u00ef\u00bb\u00bf", "")).replaceFirst("");
    // Boot has users put a name with dots in brackets: siding.queue[bulk.mail].workers.
    return key.replaceFirst("\\.?\\[(.+)]", ".$1");
  }

  private static String letters(String key) {
    return CharMatcher.anyOf("._-").removeFrom(Ascii.toLowerCase(key));
  }

  /**
   * Boot names a file's source "Config resource 'class path resource [application.yml]' via ...".
   */
  private static String shortName(PropertySource<?> source) {
    return source
        .getName()
        .replace("commandLineArgs", "the command line")
        .replaceFirst("^Config resource '[^\\[]*\\[(.*?)]'.*", "$1");
  }
}
