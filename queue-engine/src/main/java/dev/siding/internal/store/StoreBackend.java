package dev.siding.internal.store;

import dev.siding.spi.BackendContext;
import dev.siding.spi.BackendProvider;
import dev.siding.spi.Settings;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A backend whose store can be opened with no queue on it. */
public interface StoreBackend extends BackendProvider {
  @Override
  default boolean survivesRestart() {
    return true;
  }

  /**
   * Connects, and creates or migrates the store. A test may give a clock, in microseconds, to stand
   * for the server's.
   */
  SharedStore openStore(BackendContext context, @Nullable LongSupplier clock);

  /** Connects, and changes nothing. Refuses a store that is missing or in another format. */
  SharedStore openExisting(BackendContext context);

  /** Refuses a file that is not there, which opening would create. */
  default void checkExists(Settings settings) {}

  /** The SQL that makes the current format from nothing, if the store has any. */
  default Optional<String> migrationSql(Settings settings) {
    return Optional.empty();
  }
}
