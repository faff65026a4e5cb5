package dev.siding.stores.contract;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.MoreCollectors;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Redis;
import dev.siding.internal.config.SettingsSources;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.store.memory.MemoryStore;
import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import redis.clients.jedis.Jedis;

/** The stores under contract, and the ways in which they may differ. */
enum StoreType {
  MEMORY(Isolation.ONE_AT_A_TIME),
  SQLITE(Isolation.ONE_AT_A_TIME),
  POSTGRES(Isolation.ROW_LOCKS),
  REDIS(Isolation.OPTIMISTIC);

  /** How a store keeps transactions apart. */
  enum Isolation {
    ONE_AT_A_TIME,
    ROW_LOCKS,
    /** Nothing waits. Work runs again if what it locked has changed by its commit. */
    OPTIMISTIC
  }

  // Emptying a database costs far less than making one.
  private static final Supplier<String> POSTGRES_URL =
      Suppliers.memoize(() -> Postgres.shared().newDatabase());
  private static final Supplier<String> REDIS_URL =
      Suppliers.memoize(() -> Redis.shared().newDatabase());

  final Isolation isolation;

  StoreType(Isolation isolation) {
    this.isolation = isolation;
  }

  boolean isSql() {
    return this != MEMORY && this != REDIS;
  }

  String url(Path directory) {
    return switch (this) {
      case MEMORY -> "";
      case SQLITE -> "jdbc:sqlite:" + directory.resolve("jobs.db");
      case POSTGRES -> POSTGRES_URL.get();
      case REDIS -> REDIS_URL.get();
    };
  }

  void empty(Store store, String url) throws SQLException {
    if (store instanceof MemoryStore memory) {
      memory.runLocked(memory::clear);
    } else if (isSql()) {
      try (Connection connection = DriverManager.getConnection(url);
          Statement statement = connection.createStatement()) {
        for (String table : List.of("jobs", "records", "keys", "links")) {
          statement.executeUpdate("DELETE FROM siding_" + table);
        }
      }
    } else {
      try (Jedis redis = new Jedis(URI.create(url))) {
        redis.flushDB();
      }
    }
  }

  /** With a null clock, the store reads its own. */
  SharedStore open(String url, LongSupplier clock) {
    Properties settings = new Properties();
    settings.setProperty("siding.url", url);
    BackendProvider backend =
        ServiceLoader.load(BackendProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(provider -> Ascii.equalsIgnoreCase(provider.name(), name()))
            .collect(MoreCollectors.onlyElement());
    return ((StoreBackend) backend)
        .openStore(BackendContext.of(SettingsSources.only(settings)), clock);
  }
}
