package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.Queues;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How a backend is chosen when every store is on the class path. */
class BackendChoiceTest {
  @Test
  void theBuildersUrlChoosesAStore(@TempDir Path directory) {
    Path file = directory.resolve("jobs.db");

    try (Queue queue = Queues.builder().url("jdbc:sqlite:" + file).workers(0).build()) {
      assertThat(file).exists();
      assertThat(queue.admin().queues()).isEmpty();
    }
  }

  @Test
  void anUnknownUrlIsRefusedWithTheSchemesThatTheStoresAccept() {
    assertThatThrownBy(Queues.builder().url("ftp://localhost/jobs")::build)
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("jdbc:sqlite:", "jdbc:postgresql:", "redis://", "rediss://");
  }

  @Test
  void anUnknownDatabaseIsRefusedWithThoseThatTheStoresAccept() {
    DataSource source =
        answering(
            DataSource.class,
            answering(Connection.class, answering(DatabaseMetaData.class, "OtherDB")));

    assertThatThrownBy(Queues.builder().dataSource(source)::build)
        .isInstanceOf(QueueException.class)
        .hasMessageContainingAll("OtherDB", "PostgreSQL", "SQLite", "siding.url");
  }

  private static <T> T answering(Class<T> type, Object answer) {
    return Reflection.newProxy(type, (proxy, method, arguments) -> answer);
  }
}
