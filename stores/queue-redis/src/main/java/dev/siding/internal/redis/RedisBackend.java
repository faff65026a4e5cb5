package dev.siding.internal.redis;

import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.migration.Migration;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreBackend;
import dev.siding.internal.stored.StoredQueue;
import dev.siding.spi.BackendContext;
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
  public List<String> urlSchemes() {
    return List.of("redis://", "rediss://");
  }

  /** Also the URLs of Sentinel and Cluster, so that opening can refuse them by name. */
  @Override
  public boolean acceptsUrl(String url) {
    return url.matches("(?is)rediss?([+-](sentinel|cluster))?://.*");
  }

  @Override
  public Queue open(BackendContext context) {
    return StoredQueue.start(context, openStore(context, null), new JsonCodec(context.settings()));
  }

  @Override
  public SharedStore openStore(BackendContext context, @Nullable LongSupplier clock) {
    return Migration.finish(open(context, clock, true));
  }

  @Override
  public SharedStore openExisting(BackendContext context) {
    return Migration.checkFinished(open(context, null, false));
  }

  private static SharedStore open(
      BackendContext context, @Nullable LongSupplier clock, boolean toKeepJobs) {
    if (context.dataSource() != null) {
      throw new QueueException(
          "The redis backend cannot use a DataSource. Remove it, or choose a SQL backend.");
    }
    Server server = new Server(context.settings());
    try {
      ServerCheck.check(server, context.settings(), toKeepJobs);
      RedisStore store = new RedisStore(server, clock);
      if (ServerCheck.format(server) == 1) {
        if (!toKeepJobs) {
          throw new QueueException(
              "Siding's data in Redis is in an older format. Run: siding migrate");
        }
        Migration.awaitOldWorkers(prefix -> store.reader().snapshot(Set.of(), prefix));
        server.call(Server.Access.WORK, "upgrade", List.of(Migration.KEY));
      }
      return store;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }
}
