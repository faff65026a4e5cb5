package dev.siding.spi;

import com.google.common.base.Ascii;
import dev.siding.Queue;
import java.util.List;

/** A backend that a module offers through {@link java.util.ServiceLoader}. */
public interface BackendProvider {
  /** The value of {@code siding.backend} that chooses it, in lower case. */
  String name();

  /** How the values of {@code siding.url} that choose it start, in lower case. */
  default List<String> urlSchemes() {
    return List.of();
  }

  /** Whether this {@code siding.url} chooses it. */
  default boolean acceptsUrl(String url) {
    return urlSchemes().stream()
        .map(Ascii::toLowerCase)
        .anyMatch(Ascii.toLowerCase(url)::startsWith);
  }

  /**
   * The databases whose {@code DataSource} chooses it, as {@link
   * java.sql.DatabaseMetaData#getDatabaseProductName} names them.
   */
  default List<String> databaseProducts() {
    return List.of();
  }

  /** While such a backend is on the class path, there is no default backend. */
  default boolean survivesRestart() {
    return false;
  }

  /**
   * Starts a queue.
   *
   * @throws dev.siding.QueueException if the context asks for what this backend cannot do
   */
  Queue open(BackendContext context);
}
