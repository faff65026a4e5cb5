package dev.siding.internal;

import dev.siding.Queue;

/** What a module offers through {@link java.util.ServiceLoader} for {@code siding.backend}. */
public interface Backend {
  String name();

  default boolean survivesRestart() {
    return false;
  }

  Queue open(Setup setup);
}
