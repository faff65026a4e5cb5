package dev.siding.benchmarks.application;

import com.google.common.base.Ascii;
import dev.siding.fixtures.Postgres;
import dev.siding.fixtures.Redis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Each backend that Siding comes with. */
public enum Backend {
  INLINE,
  TEST,
  THREADED,
  SQLITE,
  POSTGRES,
  REDIS;

  /** The URL of an empty store that ends with this JVM; for a backend in memory, its name. */
  public String newStore() throws IOException {
    return switch (this) {
      case INLINE, TEST, THREADED -> toString();
      case SQLITE -> "jdbc:sqlite:" + newFile();
      case POSTGRES -> Postgres.shared().newDatabase();
      case REDIS -> Redis.shared().newDatabase();
    };
  }

  private static Path newFile() throws IOException {
    // Not the system's temporary directory, which may be in memory, where a sync is free.
    Path file = Files.createTempFile(Path.of("benchmarks", "target"), "jobs", ".db");
    List.of("", "-wal", "-shm").forEach(end -> Path.of(file + end).toFile().deleteOnExit());
    return file.toAbsolutePath();
  }

  public static Backend named(String name) {
    return valueOf(Ascii.toUpperCase(name));
  }

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
