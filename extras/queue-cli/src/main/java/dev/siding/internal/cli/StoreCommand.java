package dev.siding.internal.cli;

import dev.siding.internal.config.Setting;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.engine.AdminClient;
import dev.siding.spi.Settings;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * A command that needs the store. The password has no option, since other users can read a command
 * line.
 */
@SuppressWarnings("NullAway.Init") // Picocli fills the fields.
abstract class StoreCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "The store, as siding.url. Give a password as SIDING_PASSWORD.")
  @Nullable String url;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "The settings file, instead of siding.properties.")
  @Nullable Path config;

  /** Options are the topmost layer of settings, as system properties are. */
  final Settings settings() {
    if (url != null) {
      System.setProperty(Setting.URL.key(), url);
    }
    if (config != null) {
      System.setProperty("siding.config", config.toString());
    }
    Settings settings = SettingsSources.discover();
    if (settings.find(Setting.URL).isEmpty() && settings.find(Setting.BACKEND).isEmpty()) {
      throw usage(
          "No store is named. Give --url or --config, or run this beside siding.properties.");
    }
    return settings;
  }

  final ParameterException usage(String message) {
    return new ParameterException(spec.commandLine(), message);
  }

  final Terminal terminal() {
    return new Terminal(spec.commandLine().getOut(), spec.commandLine().getErr());
  }

  /** A command that opens the store without changing it, and can answer in JSON. */
  abstract static class WithAdmin extends StoreCommand {
    @Option(names = "--json", description = "Print JSON, for programs.")
    boolean json;

    abstract int run(AdminClient client, Terminal terminal);

    @Override
    public Integer call() {
      try (AdminClient client = AdminClient.open(settings())) {
        return run(client, terminal());
      }
    }
  }
}
