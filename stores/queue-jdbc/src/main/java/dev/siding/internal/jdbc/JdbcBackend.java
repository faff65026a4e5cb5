package dev.siding.internal.jdbc;

import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.migration.Migration;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.stored.StoredQueue;
import dev.siding.internal.support.Text;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The backends that keep jobs in a SQL database. */
public abstract class JdbcBackend implements StoreBackend {
  /** {@code siding.backend=sqlite}. */
  public static final class OnSqlite extends JdbcBackend {
    public OnSqlite() {
      super(DatabaseType.SQLITE);
    }
  }

  /** {@code siding.backend=postgres}. */
  public static final class OnPostgres extends JdbcBackend {
    public OnPostgres() {
      super(DatabaseType.POSTGRES);
    }
  }

  private final DatabaseType type;

  private JdbcBackend(DatabaseType type) {
    this.type = type;
  }

  @Override
  public final String name() {
    return type.backend;
  }

  @Override
  public final List<String> urlSchemes() {
    return List.of(type.scheme);
  }

  @Override
  public final List<String> databaseProducts() {
    return List.of(type.title);
  }

  @Override
  public final Queue open(BackendContext context) {
    return StoredQueue.start(context, openStore(context, null), new JsonCodec(context.settings()));
  }

  @Override
  public final SharedStore openStore(BackendContext context, @Nullable LongSupplier clock) {
    return Migration.finish(JdbcStore.open(type, context, true, clock), context);
  }

  @Override
  public final void checkExists(Settings settings) {
    String url = settings.find(Setting.URL).orElse(Connections.DEFAULT_URL);
    String file = url.replaceFirst("(?i)^jdbc:sqlite:(file:)?", "").replaceFirst("\\?.*", "");
    if (type == DatabaseType.SQLITE
        && !file.equals(url.replaceFirst("\\?.*", ""))
        && !Files.isRegularFile(Path.of(file))) {
      throw new QueueException(
          "There is no SQLite file at "
              + Text.printable(Path.of(file).toAbsolutePath().toString())
              + ". Check the path, or make one with: siding migrate --create");
    }
  }

  @Override
  public final SharedStore openExisting(BackendContext context) {
    checkExists(context.settings());
    return Migration.checkFinished(JdbcStore.open(type, context, false, null));
  }

  @Override
  public final Optional<String> migrationSql(Settings settings) {
    String preamble =
        type == DatabaseType.POSTGRES
            ? PostgresSchema.named(settings).map(PostgresSchema::preamble).orElse("")
            : "";
    return Optional.of(
        IntStream.rangeClosed(1, Schema.FORMAT)
            .mapToObj(format -> Statements.migration(type, format))
            .collect(Collectors.joining("\n", preamble, "")));
  }
}
