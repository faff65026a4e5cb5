package dev.siding.internal.bootstrap;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.config.Spelling;
import dev.siding.internal.support.Classes;
import dev.siding.internal.support.Log;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;
import dev.siding.spi.HostIntegration;
import dev.siding.spi.Settings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Chooses the backend from the settings and the providers on the class path, and opens it. */
public final class BackendResolver {
  private static final String DEFAULT = "threaded";

  /** A module that is absent cannot declare its backends, so messages list the modules. */
  private static final String ADD_A_MODULE =
      "add the backend's module: dev.siding:queue-jdbc for a SQL database, dev.siding:queue-redis,"
          + " dev.siding:queue-threaded, or dev.siding:queue-inline for tests";

  private record Choice(BackendProvider provider, String chosenBy) {}

  private final Map<String, BackendProvider> providers = new TreeMap<>();

  private BackendResolver() {
    ServiceLoader.load(BackendProvider.class, BackendProvider.class.getClassLoader())
        .forEach(this::add);
  }

  private void add(BackendProvider provider) {
    BackendProvider other = providers.put(Ascii.toLowerCase(provider.name()), provider);
    if (other != null) {
      throw new QueueException(
          "The providers %s and %s both have the backend name %s. Remove one from the class path."
              .formatted(
                  other.getClass().getName(), provider.getClass().getName(), provider.name()));
    }
  }

  public static Queue open(BackendContext context) {
    Log.start();
    Choice choice = new BackendResolver().choose(context);
    if (choice == null) {
      return openCustom(context);
    }
    Queue queue = choice.provider.open(context);
    logChoice(
        choice.provider.name(),
        choice.chosenBy,
        choice.provider.survivesRestart()
            ? "jobs survive a restart"
            : "jobs do not survive a restart");
    return queue;
  }

  /** Whether the settings name a backend that has no provider, as a user's own class has not. */
  public static boolean isCustom(Settings settings) {
    return settings
        .find(Setting.BACKEND)
        .filter(name -> !new BackendResolver().providers.containsKey(Ascii.toLowerCase(name)))
        .isPresent();
  }

  /** The provider that the settings choose; null for a user's own class. */
  public static @Nullable BackendProvider chosen(BackendContext context) {
    Choice choice = new BackendResolver().choose(context);
    return choice == null ? null : choice.provider;
  }

  /** The names of those providers on the class path that pass the test. */
  public static Set<String> namesWhere(Predicate<BackendProvider> test) {
    return Set.copyOf(Maps.filterValues(new BackendResolver().providers, test::test).keySet());
  }

  /** The provider of this name, for a queue that reads no settings. */
  public static BackendProvider named(String name) {
    BackendProvider provider = new BackendResolver().providers.get(name);
    if (provider == null) {
      throw new QueueException(
          "The %s backend is not on the class path. To use it, %s.".formatted(name, ADD_A_MODULE));
    }
    return provider;
  }

  /** Null for a user's own class. */
  private @Nullable Choice choose(BackendContext context) {
    Settings settings = context.settings();
    Optional<String> name = settings.find(Setting.BACKEND);
    if (name.isPresent()) {
      return byName(name.get(), settings);
    }
    Optional<String> url = settings.find(Setting.URL);
    if (url.isPresent()) {
      return byUrl(url.get(), settings);
    }
    DataSource dataSource = context.dataSource();
    return dataSource != null ? byProduct(productOf(dataSource)) : byDefault(context.host());
  }

  private @Nullable Choice byName(String name, Settings settings) {
    BackendProvider provider = providers.get(Ascii.toLowerCase(name));
    if (provider != null) {
      return new Choice(provider, settings.where(Setting.BACKEND));
    }
    // Only a single word is shown. Anything else may be a URL with a password in it.
    if (name.matches("[\\w-]+\\.?") && Classes.find(name).isEmpty()) {
      throw settings.invalid(
          Setting.BACKEND,
          "is \"%s\", which is not a backend on the class path. %sUse %s, or %s"
              .formatted(
                  Text.printable(name),
                  Spelling.suggestion(Ascii.toLowerCase(name), providers.keySet()),
                  Stream.concat(providers.keySet().stream(), Stream.of("the class name of a Queue"))
                      .collect(joining(", ")),
                  ADD_A_MODULE));
    }
    return null;
  }

  private Choice byUrl(String url, Settings settings) {
    for (BackendProvider provider : providers.values()) {
      if (provider.acceptsUrl(url)) {
        return new Choice(provider, settings.where(Setting.URL));
      }
    }
    throw settings.invalid(
        Setting.URL,
        "fits no backend on the class path%s. Correct it, or %s"
            .formatted(accepted(BackendProvider::urlSchemes), ADD_A_MODULE));
  }

  private Choice byProduct(String product) {
    for (BackendProvider provider : providers.values()) {
      if (provider.databaseProducts().contains(product)) {
        return new Choice(provider, "the DataSource");
      }
    }
    String accepted = accepted(BackendProvider::databaseProducts);
    throw new QueueException(
        "The DataSource leads to %s, which fits no backend on the class path%s. %s, or set siding.url, or set siding.backend to threaded or test."
            .formatted(
                product,
                accepted,
                accepted.isEmpty()
                    ? "Add the dependency dev.siding:queue-jdbc"
                    : "Give it another"));
  }

  private Choice byDefault(HostIntegration host) {
    List<String> stores =
        providers.values().stream()
            .filter(BackendProvider::survivesRestart)
            .map(BackendProvider::name)
            .filter(name -> !host.bundles(name))
            .toList();
    if (!stores.isEmpty()) {
      throw new QueueException(
          "No backend is chosen, and a store is on the class path. Set siding.url, or set siding.backend to %s, or to threaded for jobs that do not survive a restart."
              .formatted(String.join(" or ", stores)));
    }
    BackendProvider provider = providers.get(DEFAULT);
    if (provider == null) {
      throw new QueueException(
          "The threaded backend, chosen by default, is not on the class path. Add the dependency"
              + " dev.siding:queue-threaded.");
    }
    return new Choice(provider, "default");
  }

  /** For a message: " (they accept a, b)", or nothing. */
  private String accepted(Function<BackendProvider, List<String>> declared) {
    String all =
        providers.values().stream().map(declared).flatMap(List::stream).collect(joining(", "));
    return all.isEmpty() ? "" : " (they accept " + all + ")";
  }

  private static String productOf(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      return connection.getMetaData().getDatabaseProductName();
    } catch (SQLException e) {
      throw new QueueException("The DataSource gave no connection.", e);
    }
  }

  private static Queue openCustom(BackendContext context) {
    Settings settings = context.settings();
    Queue queue =
        CustomQueue.around(settings.instance(Setting.BACKEND, Queue.class).orElseThrow(), context);
    logChoice(
        settings.find(Setting.BACKEND).orElseThrow(),
        settings.where(Setting.BACKEND),
        "that class decides whether jobs survive a restart");
    return queue;
  }

  private static void logChoice(String name, String chosenBy, String durability) {
    Log.info("Siding uses the %s backend, chosen by %s; %s.".formatted(name, chosenBy, durability));
  }
}
