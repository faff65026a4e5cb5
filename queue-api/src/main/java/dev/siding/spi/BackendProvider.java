package dev.siding.spi;

import dev.siding.Queue;

/** What a module offers through {@link java.util.ServiceLoader} for {@code siding.backend}. */
public interface BackendProvider {
  String name();

  default boolean survivesRestart() {
    return false;
  }

  Queue open(BackendContext context);
}
