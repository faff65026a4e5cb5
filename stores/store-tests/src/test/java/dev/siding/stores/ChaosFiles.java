package dev.siding.stores;

import dev.siding.fixtures.ChildJvm;
import dev.siding.stores.BreakableStore.OnPostgres;
import dev.siding.stores.BreakableStore.OnRedis;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import org.postgresql.PGConnection;

/** What a chaos run leaves beside its journals, for finding out why it failed. */
record ChaosFiles(Path directory) {
  void note(String event) throws IOException {
    Files.writeString(
        directory.resolve("events"),
        Instant.now() + " " + event + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  void saveOutput(String name, ChildJvm process) throws IOException {
    Files.write(directory.resolve(name + ".out"), process.stdout());
    Files.writeString(directory.resolve(name + ".err"), process.stderr());
  }

  /** SQLite's file is here already. */
  void saveStore(BreakableStore store) throws IOException, SQLException {
    if (store instanceof OnRedis redis) {
      redis.server().copyFilesTo(directory.resolve("redis"));
    } else if (store instanceof OnPostgres postgres) {
      Files.write(directory.resolve("postgres.log"), postgres.server().log());
      try (Connection connection = Sql.connect(store.url())) {
        for (String table :
            Database.column(
                connection, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")) {
          try (OutputStream file = Files.newOutputStream(directory.resolve(table + ".csv"))) {
            connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY " + table + " TO STDOUT (FORMAT csv, HEADER)", file);
          }
        }
      }
    }
  }
}
