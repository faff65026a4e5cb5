package dev.siding.benchmarks.stored;

import dev.siding.benchmarks.Trial;
import redis.clients.jedis.Jedis;

/** Bytes of the server's memory for each waiting job, with its payload. */
public record RedisMemory(String name, String url) implements Trial {
  @Override
  public double round() {
    int jobs = Sizes.scaled(100_000);
    try (Jedis server = OnRedis.connect(url)) {
      long before = used(server);
      // Closed before the second reading, so that its connections' buffers are not counted.
      try (Contender contender = Contender.open(name, url)) {
        Sizes.inLists(jobs, contender::pushAll);
      }
      return (double) (used(server) - before) / jobs;
    }
  }

  private static long used(Jedis server) {
    String info = server.info("memory");
    return OnRedis.field(info, "used_memory") - OnRedis.field(info, "mem_not_counted_for_evict");
  }

  @Override
  public boolean once() {
    return true;
  }
}
