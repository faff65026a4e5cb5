package dev.siding.internal.cli;

import dev.siding.internal.engine.AdminClient;
import dev.siding.internal.store.StoreBackend;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Creates or upgrades the store. */
@Command(
    name = "migrate",
    description = "Create or upgrade the store's tables, as a process does when it starts.")
final class Migrate extends StoreCommand {
  @Option(names = "--print", description = "Print the SQL instead, without connecting.")
  boolean print;

  @Option(names = "--create", description = "Create the SQLite file if there is none.")
  boolean create;

  @Override
  public Integer call() {
    Settings settings = settings();
    StoreBackend backend = AdminClient.backend(settings);
    if (print) {
      backend
          .migrationSql(settings)
          .orElseThrow(() -> usage("The " + backend.name() + " backend has no SQL."))
          .lines()
          .forEach(terminal()::line);
      return 0;
    }
    if (!create) {
      backend.checkExists(settings);
    }
    backend.openStore(BackendContext.of(settings), null).close();
    terminal().line("The " + backend.name() + " store is up to date.");
    return 0;
  }
}
