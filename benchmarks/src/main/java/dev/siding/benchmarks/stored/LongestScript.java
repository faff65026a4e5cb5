package dev.siding.benchmarks.stored;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Ascii;
import dev.siding.JobState;
import dev.siding.benchmarks.Trial;
import java.time.Duration;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.resps.Slowlog;

/** Milliseconds of the longest script call, while a backlog is pushed and a tenth is drained. */
public record LongestScript(String name, String url) implements Trial {
  private static final int LOGGED = 1_000_000;

  @Override
  public double round() throws InterruptedException {
    try (Jedis server = OnRedis.connect(url)) {
      Map<String, String> settings = server.configGet("slowlog-*");
      server.configSet(
          Map.of("slowlog-log-slower-than", "500", "slowlog-max-len", Integer.toString(LOGGED)));
      server.slowlogReset();
      pushAndDrain();
      long micros =
          server.slowlogGet(LOGGED).stream()
              .filter(call -> Ascii.toUpperCase(call.getArgs().get(0)).startsWith("EVAL"))
              .mapToLong(Slowlog::getExecutionTime)
              .max()
              .orElseThrow(() -> new IllegalStateException("No script call took 0.5 ms."));
      server.configSet(settings);
      return micros / 1e3;
    }
  }

  private void pushAndDrain() throws InterruptedException {
    int backlog = Sizes.scaled(1_000_000);
    try (SidingOnRedis siding = new SidingOnRedis(url)) {
      Sizes.inLists(backlog, siding::pushAll);
      siding.work();
      long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
      while (siding.pusher.admin().count(JobState.SUCCEEDED) < backlog / 10) {
        checkState(System.nanoTime() - deadline < 0, "The drain has stalled.");
        Thread.sleep(20);
      }
    }
  }

  @Override
  public boolean once() {
    return true;
  }
}
