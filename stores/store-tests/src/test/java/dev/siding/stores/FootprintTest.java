package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What opening a SQL store does to the machine and the JVM. */
class FootprintTest extends StoreFixture {
  static final class LoginTimeout {
    public static void main(String[] args) {
      DriverManager.setLoginTimeout(77);
      Queues.load().close();
      System.out.println(DriverManager.getLoginTimeout());
    }
  }

  @OnSqlStores
  void theJvmsLoginTimeoutIsLeftAlone(Stores store) throws Exception {
    try (ChildJvm child =
        Stores.child(LoginTimeout.class, store.fresh(directory, "siding.workers=0")).start()) {
      assertThat(child.awaitExit()).isZero();
      assertThat(child.stdout()).contains("77");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s", "file:%s?journal_mode=WAL"})
  void aNewSqliteFileIsItsOwnersAlone(String form) throws Exception {
    Path file = directory.resolve("jobs.db");
    try (Queue queue = new Database("jdbc:sqlite:" + form.formatted(file)).pusher()) {
      queue.push(new Parcel("private"));

      assertThat(permissions(file)).containsOnly("rw-------");
    }
  }

  @Test
  void soIsOneThatTheApplicationsPoolMadeForIt() throws Exception {
    Path file = directory.resolve("jobs.db");
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl("jdbc:sqlite:" + file);
      try (Queue queue = Queues.builder().dataSource(pool).build()) {
        queue.push(new Parcel("private"));

        assertThat(permissions(file)).containsOnly("rw-------");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"rw-rw----", "rw-r--r--"})
  void aFileThatWasSharedOnPurposeStaysSo(String mode) throws Exception {
    Path file = Files.createFile(directory.resolve("jobs.db"));
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
    Database database = new Database("jdbc:sqlite:" + file);
    if (mode.endsWith("r--")) {
      database.run("CREATE TABLE orders (id int)");
    }
    try (Queue queue = database.pusher()) {
      queue.push(new Parcel("shared"));

      assertThat(permissions(file)).containsOnly(mode);
    }
  }

  private static List<String> permissions(Path file) throws IOException {
    List<String> modes = new ArrayList<>();
    for (String suffix : List.of("", "-wal", "-shm")) {
      modes.add(
          PosixFilePermissions.toString(Files.getPosixFilePermissions(Path.of(file + suffix))));
    }
    return modes;
  }
}
