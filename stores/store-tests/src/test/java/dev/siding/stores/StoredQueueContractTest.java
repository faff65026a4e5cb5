package dev.siding.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Suppliers;
import dev.siding.Job;
import dev.siding.JobHandle;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.admin.JobFilter;
import dev.siding.fixtures.PgBouncer;
import dev.siding.fixtures.Postgres;
import dev.siding.test.QueueContract;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredQueueContractTest {
  private static final Supplier<String> DATABASE =
      Suppliers.memoize(() -> Postgres.shared().newDatabase());

  record Idle() implements Job {
    @Override
    public void run() {}
  }

  /** The cases take turns at one database, since emptying it costs far less than making one. */
  private static String emptiedDatabase() {
    try {
      Sql.execute(DATABASE.get(), "DROP SCHEMA public CASCADE; CREATE SCHEMA public");
      return DATABASE.get();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private abstract static class Stored extends QueueContract {
    @TempDir Path directory;

    abstract String newUrl();

    @Override
    protected Queue open(Queues.Builder builder, Properties settings) {
      settings.putAll(Stores.settings(newUrl()));
      return builder.properties(settings).build();
    }

    @Override
    protected Optional<Connection> connect(Properties settings) throws SQLException {
      return Optional.of(Sql.connect(settings.getProperty("siding.url")));
    }

    @Test
    void keysAndListEntriesAreGoneOnceTheirJobsHaveEnded() throws SQLException {
      Database database = new Database(newUrl());
      JobOptions keys = JobOptions.defaults().ordered("file").concurrency("api", 2);
      try (Queue queue = database.open()) {
        JobHandle first = queue.push(new Idle(), keys.unique("a").delay(Duration.ofHours(1)));
        JobHandle cancelled = queue.push(new Idle(), keys.coalesce("b"));
        queue.push(new Idle(), keys.after(first, cancelled));
        JobHandle last = queue.push(new Idle(), keys.unique("c").after(first));
        assertThat(database.keyNames()).anyMatch(name -> name.startsWith("key/"));
        assertThat(database.linkNames()).isNotEmpty();

        assertThat(cancelled.cancel()).isTrue();
        assertThat(queue.admin().retry(first.id())).isTrue();

        assertThat(last.await(StoreFixture.MAX_WAIT)).isEqualTo(JobState.SUCCEEDED);
        // A cancelled job can be retried, so it keeps its list entries.
        queue.admin().deleteAll(JobFilter.in(JobState.CANCELLED), done -> {});
        assertThat(database.keyNames()).noneMatch(name -> name.startsWith("key/"));
        assertThat(database.linkNames()).isEmpty();
      }
    }

    @Override
    protected Set<Feature> features() {
      return EnumSet.allOf(Feature.class);
    }

    @Override
    protected boolean keepsWaitingJobs() {
      return true;
    }
  }

  @Nested
  class OnSqlite extends Stored {
    @Override
    String newUrl() {
      return Stores.SQLITE.newUrl(directory);
    }
  }

  @Nested
  class OnPostgres extends Stored {
    @Override
    String newUrl() {
      return emptiedDatabase();
    }
  }

  @Nested
  class OnRedis extends Stored {
    @Override
    String newUrl() {
      return Stores.REDIS.newUrl(directory);
    }

    @Override
    protected Optional<Connection> connect(Properties settings) {
      return Optional.empty();
    }

    @Test
    void joiningATransactionIsRefusedWithTheReason() throws SQLException {
      try (Queue queue = new Database(newUrl()).pusher();
          Connection transaction = new Database(Stores.SQLITE.newUrl(directory)).begin()) {
        assertThatThrownBy(() -> queue.within(transaction))
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining("cannot join a database's transaction");
      }
    }
  }

  @Nested
  class BehindPgBouncer extends Stored {
    private static final Supplier<PgBouncer> POOLER =
        Suppliers.memoize(() -> new PgBouncer(Postgres.shared()));

    @Override
    String newUrl() {
      return POOLER.get().route(emptiedDatabase());
    }

    /** An application's own connections cannot keep prepared statements behind the pooler. */
    @Override
    protected Optional<Connection> connect(Properties settings) throws SQLException {
      return Optional.of(Sql.connect(settings.getProperty("siding.url") + "&prepareThreshold=0"));
    }
  }
}
