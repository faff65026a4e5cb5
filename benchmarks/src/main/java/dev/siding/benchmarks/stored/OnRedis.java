package dev.siding.benchmarks.stored;

import com.google.common.base.Suppliers;
import dev.siding.fixtures.Redis;
import java.net.URI;
import java.util.function.Supplier;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.FlushMode;

/** One throwaway Redis for the whole run, started when a row first needs it. */
public final class OnRedis implements StoreFactory {
  private static final Supplier<Redis> REDIS =
      Suppliers.memoize(() -> Redis.launch("appendonly yes", "appendfsync everysec"));

  @Override
  public <T> T withEmptyStore(OnUrl<T> onUrl) throws Exception {
    String url = REDIS.get().url();
    try (Jedis server = connect(url)) {
      server.flushAll(FlushMode.SYNC);
      // The file's size decides when it is next rewritten, so each contender gets an empty one.
      awaitRewrite(server);
      server.bgrewriteaof();
      awaitRewrite(server);
    }
    return onUrl.of(url);
  }

  public static Jedis connect(String url) {
    return new Jedis(
        URI.create(url),
        DefaultJedisClientConfig.builder()
            .serverDefaultProtocol()
            .socketTimeoutMillis(60_000)
            .build());
  }

  private static void awaitRewrite(Jedis server) throws InterruptedException {
    while (field(server.info("persistence"), "aof_rewrite_in_progress") != 0) {
      Thread.sleep(10);
    }
  }

  /** A number in a reply to INFO. */
  public static long field(String info, String name) {
    return info.lines()
        .filter(line -> line.startsWith(name + ":"))
        .mapToLong(line -> Long.parseLong(line.substring(name.length() + 1)))
        .findFirst()
        .orElseThrow();
  }
}
