package dev.siding.internal.jdbc;

import dev.siding.Queue;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.threaded.StoredQueue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The backends that keep jobs in a SQL database. */
public abstract class JdbcBackend implements Backend {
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
  public final boolean survivesRestart() {
    return true;
  }

  @Override
  public final Queue open(Setup setup) {
    return StoredQueue.start(setup, openStore(setup, null), new JsonCodec(setup.settings()));
  }

  /** Connects and migrates. A test may give a clock, in microseconds, to stand for the server's. */
  public final SharedStore openStore(Setup setup, @Nullable LongSupplier clock) {
    return JdbcStore.open(product, setup, clock);
  }
}
