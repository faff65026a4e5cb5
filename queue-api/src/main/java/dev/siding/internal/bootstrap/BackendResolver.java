package dev.siding.internal.bootstrap;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.config.Settings;
import dev.siding.internal.config.Spelling;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Chooses the backend from the settings, and opens it. */
public final class BackendResolver {
  private static final ImmutableMap<String, String> MODULES =
      ImmutableMap.of(
          "inline", "queue-inline",
          "test", "queue-inline",
          "threaded", "queue-threaded",
          "sqlite", "queue-jdbc",
          "postgres", "queue-jdbc",
          "redis", "queue-redis");
  private static final ImmutableMap<String, String> SCHEMES =
      ImmutableMap.of(
          "jdbc:sqlite:", "sqlite",
          "jdbc:postgresql:", "postgres",
          "redis://", "redis",
          "rediss://", "redis");

  private record Choice(String name, String chosenBy) {}

  private BackendResolver() {}

  public static Queue open(BackendContext context) {
    Log.start();
    Settings settings = context.settings();
    if (isCustom(settings)) {
      return openCustom(context, settings.find(Setting.BACKEND).orElseThrow());
    }
    Choice choice = choose(context, present().values());
    BackendProvider backend = backendFor(choice);
    Queue queue = backend.open(context);
    announce(
        choice,
        backend.survivesRestart() ? "jobs survive a restart" : "jobs do not survive a restart");
    return queue;
  }

  /** Whether the settings name a user's own backend. */
  public static boolean isCustom(Settings settings) {
    return settings
        .find(Setting.BACKEND)
        .filter(name -> !MODULES.containsKey(Ascii.toLowerCase(name)))
        .isPresent();
  }

  /** The built-in backend that the settings choose; null for a user's own. */
  public static @Nullable BackendProvider chosen(BackendContext context) {
    Choice choice = choose(context, present().values());
    return MODULES.containsKey(choice.name) ? backendFor(choice) : null;
  }

  /** The built-in backend of this name, for a queue that reads no settings. */
  public static BackendProvider named(String name) {
    return backendFor(new Choice(name, "its name"));
  }

  private static Map<String, BackendProvider> present() {
    Map<String, BackendProvider> present = new TreeMap<>();
    ServiceLoader.load(BackendProvider.class, BackendProvider.class.getClassLoader())
        .forEach(backend -> present.put(backend.name(), backend));
    return present;
  }

  private static BackendProvider backendFor(Choice choice) {
    BackendProvider backend = present().get(choice.name);
    if (backend == null) {
      throw new QueueException(
          "The %s backend, chosen by %s, is not on the class path. Add the dependency dev.siding:%s."
              .formatted(choice.name, choice.chosenBy, MODULES.get(choice.name)));
    }
    return backend;
  }

  private static Choice choose(BackendContext context, Collection<BackendProvider> present) {
    Settings settings = context.settings();
    Optional<String> named = settings.find(Setting.BACKEND).map(Ascii::toLowerCase);
    if (named.isPresent()) {
      return new Choice(named.get(), settings.where(Setting.BACKEND));
    }
    Optional<String> url = settings.find(Setting.URL);
    if (url.isPresent()) {
      return new Choice(backendOf(url.get(), settings), settings.where(Setting.URL));
    }
    DataSource dataSource = context.dataSource();
    if (dataSource != null) {
      return new Choice(backendOf(dataSource), "the DataSource");
    }
    List<String> stores =
        present.stream()
            .filter(BackendProvider::survivesRestart)
            .map(BackendProvider::name)
            .filter(name -> !context.host().bundles(name))
            .toList();
    if (!stores.isEmpty()) {
      throw new QueueException(
          "No backend is chosen, and a store is on the class path. Set siding.url, or set siding.backend to %s, or to threaded for jobs that do not survive a restart."
              .formatted(String.join(" or ", stores)));
    }
    return new Choice("threaded", "default");
  }

  private static String backendOf(String url, Settings settings) {
    for (Map.Entry<String, String> scheme : SCHEMES.entrySet()) {
      if (Ascii.toLowerCase(url).startsWith(scheme.getKey())) {
        return scheme.getValue();
      }
    }
    // For the redis backend to refuse by name.
    if (url.matches("(?i)rediss?[+-](sentinel|cluster)://.*")) {
      return "redis";
    }
    throw settings.invalid(
        Setting.URL, "must start with one of " + String.join(" ", SCHEMES.keySet()));
  }

  private static String backendOf(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      String product = connection.getMetaData().getDatabaseProductName();
      return switch (product) {
        case "SQLite" -> "sqlite";
        case "PostgreSQL" -> "postgres";
        default ->
            throw new QueueException(
                "The DataSource leads to "
                    + product
                    + ", and Siding keeps jobs only in SQLite and PostgreSQL. Give it another, or"
                    + " set siding.url, or set siding.backend to threaded or test.");
      };
    } catch (SQLException e) {
      throw new QueueException("The DataSource gave no connection.", e);
    }
  }

  private static Queue openCustom(BackendContext context, String name) {
    Settings settings = context.settings();
    // Only a single word is shown. Anything else may be a URL with a password in it.
    if (name.matches("[\\w-]+\\.?") && Classes.find(name).isEmpty()) {
      throw settings.invalid(
          Setting.BACKEND,
          "is \"%s\", which is not a backend. %sUse one of %s, or the class name of a Queue"
              .formatted(
                  Text.printable(name),
                  Spelling.suggestion(Ascii.toLowerCase(name), MODULES.keySet()),
                  String.join(", ", MODULES.keySet())));
    }
    Queue queue =
        CustomQueue.around(settings.instance(Setting.BACKEND, Queue.class).orElseThrow(), context);
    announce(
        new Choice(name, settings.where(Setting.BACKEND)),
        "that class decides whether jobs survive a restart");
    return queue;
  }

  private static void announce(Choice choice, String durability) {
    Log.info(
        "Siding uses the %s backend, chosen by %s; %s."
            .formatted(choice.name, choice.chosenBy, durability));
  }
}
