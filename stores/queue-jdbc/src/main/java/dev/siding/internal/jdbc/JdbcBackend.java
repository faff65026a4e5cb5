package dev.siding.internal.jdbc;

import dev.siding.Queue;
import dev.siding.internal.jdbc.connection.DatabaseType;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.migration.Migration;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.stored.StoredQueue;
import dev.siding.spi.BackendContext;
import dev.siding.spi.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A backend that keeps jobs in a SQL database. Each database's subclass is listed in {@code
 * META-INF/services}, and must load without that database's driver.
 */
public abstract class JdbcBackend implements StoreBackend {
  private final DatabaseType type;

  protected JdbcBackend(DatabaseType type) {
    this.type = type;
  }

  /** Called only once the driver is known to be there. */
  protected abstract Dialect dialect(Settings settings);

  /** What must run before the migration scripts, when someone runs them by hand. */
  protected String migrationPreamble(Settings settings) {
    return "";
  }

  @Override
  public final String name() {
    return type.backend();
  }

  @Override
  public final List<String> urlSchemes() {
    return List.of(type.scheme());
  }

  @Override
  public final List<String> databaseProducts() {
    return List.of(type.product());
  }

  @Override
  public final Queue open(BackendContext context) {
    return StoredQueue.start(context, openStore(context, null), new JsonCodec(context.settings()));
  }

  @Override
  public final SharedStore openStore(BackendContext context, @Nullable LongSupplier clock) {
    return Migration.finish(connect(context, true, clock));
  }

  @Override
  public final SharedStore openExisting(BackendContext context) {
    checkExists(context.settings());
    return Migration.checkFinished(connect(context, false, null));
  }

  private JdbcStore connect(
      BackendContext context, boolean forQueue, @Nullable LongSupplier clock) {
    // A dialect may use the driver's classes, and would fail less helpfully without them.
    var unused = type.loadDriver();
    return JdbcStore.open(type, dialect(context.settings()), context, forQueue, clock);
  }

  @Override
  public final Optional<String> migrationSql(Settings settings) {
    return Optional.of(
        IntStream.rangeClosed(1, SchemaMigrator.FORMAT)
            .mapToObj(format -> SchemaMigrator.script(type, format))
            .collect(Collectors.joining("\n", migrationPreamble(settings), "")));
  }
}
