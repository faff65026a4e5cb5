package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.siding.fixtures.Postgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;

/** Where a suite keeps jobs. */
public interface StoreFactory {
  /** Takes a figure on an empty store, given its URL. */
  <T> T withEmptyStore(OnUrl<T> onUrl) throws Exception;

  /** What is done with a store. */
  interface OnUrl<T> {
    T of(String url) throws Exception;
  }

  /** A new file each time. */
  final class OnSqlite implements StoreFactory {
    @Override
    public <T> T withEmptyStore(OnUrl<T> onUrl) throws Exception {
      // Not the system's temporary directory, which may be in memory, where a sync is free.
      Path directory = Files.createTempDirectory(Path.of("benchmarks", "target"), "sqlite");
      try {
        return onUrl.of("jdbc:sqlite:" + directory.toAbsolutePath().resolve("jobs.db"));
      } finally {
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
  }

  /** One throwaway server for the whole run, started when a row first needs it. */
  final class OnPostgres implements StoreFactory {
    private static final Supplier<String> DATABASE =
        Suppliers.memoize(() -> Postgres.shared().newDatabase());

    @Override
    public <T> T withEmptyStore(OnUrl<T> onUrl) throws Exception {
      String url = DATABASE.get();
      try (Database admin = new Database(url)) {
        checkState(
            !admin.finds(
                "SELECT 1 FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND"
                    + " setting <> 'on'"),
            "The server does not sync its commits.");
        // The checkpoint keeps one contender from paying for what the last one wrote.
        admin.run("DROP SCHEMA public CASCADE", "CREATE SCHEMA public", "CHECKPOINT");
      }
      return onUrl.of(url);
    }
  }
}
