package dev.siding.internal.jdbc;

import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.Setting;
import dev.siding.internal.Settings;
import dev.siding.internal.Setup;
import dev.siding.internal.Text;
import dev.siding.internal.engine.Migration;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.threaded.StoredQueue;
import java.nio.file.Files;
import java.nio.file.Path;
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
      super(Product.SQLITE);
    }
  }

  /** {@code siding.backend=postgres}. */
  public static final class OnPostgres extends JdbcBackend {
    public OnPostgres() {
      super(Product.POSTGRES);
    }
  }

  private final Product product;

  private JdbcBackend(Product product) {
    this.product = product;
  }

  @Override
  public final String name() {
    return product.backend;
  }

  @Override
  public final Queue open(Setup setup) {
    return StoredQueue.start(setup, openStore(setup, null), new JsonCodec(setup.settings()));
  }

  @Override
  public final SharedStore openStore(Setup setup, @Nullable LongSupplier clock) {
    return Migration.finish(JdbcStore.open(product, setup, true, clock), setup);
  }

  @Override
  public final void checkExists(Settings settings) {
    String url = settings.find(Setting.URL).orElse(Connections.DEFAULT_URL);
    String file = url.replaceFirst("(?i)^jdbc:sqlite:(file:)?", "").replaceFirst("\\?.*", "");
    if (product == Product.SQLITE
        && !file.equals(url.replaceFirst("\\?.*", ""))
        && !Files.isRegularFile(Path.of(file))) {
      throw new QueueException(
          "There is no SQLite file at "
              + Text.printable(Path.of(file).toAbsolutePath().toString())
              + ". Check the path, or make one with: siding migrate --create");
    }
  }

  @Override
  public final SharedStore openExisting(Setup setup) {
    checkExists(setup.settings());
    return Migration.checkFinished(JdbcStore.open(product, setup, false, null));
  }

  @Override
  public final Optional<String> migrationSql(Settings settings) {
    String preamble =
        product == Product.POSTGRES
            ? PostgresSchema.named(settings).map(PostgresSchema::preamble).orElse("")
            : "";
    return Optional.of(
        IntStream.rangeClosed(1, Schema.FORMAT)
            .mapToObj(format -> Statements.migration(product, format))
            .collect(Collectors.joining("\n", preamble, "")));
  }
}
