package dev.siding.stores;

import com.google.common.base.Suppliers;
import dev.siding.Queue;
import dev.siding.Queues;
import dev.siding.fixtures.PgBouncer;
import dev.siding.fixtures.Postgres;
import dev.siding.test.QueueContract;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Properties;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

class StoreContractTest {
  private abstract static class Stored extends QueueContract {
    @TempDir Path directory;

    abstract String newUrl();

    @Override
    protected Queue open(Queues.Builder builder, Properties settings) {
      settings.putAll(Stores.settings(newUrl()));
      return builder.properties(settings).build();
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
      return Stores.POSTGRES.newUrl(directory);
    }
  }

  @Nested
  class BehindPgBouncer extends Stored {
    private static final Supplier<PgBouncer> POOLER =
        Suppliers.memoize(() -> new PgBouncer(Postgres.shared()));

    @Override
    String newUrl() {
      return POOLER.get().route(Stores.POSTGRES.newUrl(directory));
    }
  }
}
