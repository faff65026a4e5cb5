package dev.siding.internal.redis;

import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.Setup;
import dev.siding.internal.engine.Migration;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.threaded.StoredQueue;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** {@code siding.backend=redis}. */
public final class RedisBackend implements StoreBackend {
  @Override
  public String name() {
    return "redis";
  }

  @Override
  public Queue open(Setup setup) {
    return StoredQueue.start(setup, openStore(setup, null), new JsonCodec(setup.settings()));
  }

  @Override
  public SharedStore openStore(Setup setup, @Nullable LongSupplier clock) {
    return Migration.finish(open(setup, clock, true), setup);
  }

  @Override
  public SharedStore openExisting(Setup setup) {
    return Migration.checkFinished(open(setup, null, false));
  }

  private static SharedStore open(Setup setup, @Nullable LongSupplier clock, boolean toKeepJobs) {
    if (setup.dataSource() != null) {
      throw new QueueException(
          "The redis backend cannot use a DataSource. Remove it, or choose a SQL backend.");
    }
    Server server = new Server(setup.settings());
    try {
      Inspection.check(server, setup.settings(), toKeepJobs);
      RedisStore store = new RedisStore(server, clock);
      if (Inspection.format(server) == 1) {
        if (!toKeepJobs) {
          throw new QueueException(
              "Siding's data in Redis is in an older format. Run: siding migrate");
        }
        Migration.awaitOldWorkers(prefix -> store.catalog().survey(Set.of(), prefix));
        server.call(Server.Access.WORK, "upgrade", List.of(Migration.KEY));
      }
      return store;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }
}
