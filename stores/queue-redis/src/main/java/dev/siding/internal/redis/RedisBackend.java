package dev.siding.internal.redis;

import dev.siding.Queue;
import dev.siding.QueueException;
import dev.siding.internal.Backend;
import dev.siding.internal.Setup;
import dev.siding.internal.json.JsonCodec;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.threaded.StoredQueue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** {@code siding.backend=redis}. */
public final class RedisBackend implements Backend {
  @Override
  public String name() {
    return "redis";
  }

  @Override
  public boolean survivesRestart() {
    return true;
  }

  @Override
  public Queue open(Setup setup) {
    return StoredQueue.start(setup, openStore(setup, null), new JsonCodec(setup.settings()));
  }

  /**
   * Connects and checks the server. A test may give a clock, in microseconds, to stand for the
   * server's.
   */
  public SharedStore openStore(Setup setup, @Nullable LongSupplier clock) {
    if (setup.dataSource() != null) {
      throw new QueueException(
          "The redis backend cannot use a DataSource. Remove it, or choose a SQL backend.");
    }
    Server server = new Server(setup.settings());
    try {
      Inspection.check(server, setup.settings());
      return new RedisStore(server, clock);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }
}
