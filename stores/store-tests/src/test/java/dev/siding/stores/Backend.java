package dev.siding.stores;

import com.google.common.base.Ascii;
import java.nio.file.Path;
import java.util.Properties;

/** Every backend that keeps jobs for a while, for tests that must get one answer from all. */
enum Backend {
  TEST,
  THREADED,
  SQLITE,
  POSTGRES,
  REDIS;

  boolean isStored() {
    return this != TEST && this != THREADED;
  }

  /** The settings of a new, empty queue, with more given as {@code siding.key=value}. */
  Properties fresh(Path directory, String... more) {
    if (isStored()) {
      return Stores.valueOf(name()).fresh(directory, more);
    }
    Properties settings = Stores.settings("", more);
    settings.remove("siding.url");
    settings.setProperty("siding.backend", Ascii.toLowerCase(name()));
    return settings;
  }
}
