package dev.siding.internal.redis;

import dev.siding.QueueException;
import dev.siding.internal.config.Setting;
import dev.siding.spi.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Protocol.Command;

/** Refuses a server that could lose jobs. It asks INFO, since hosted servers hide CONFIG. */
final class ServerCheck {
  private static final int OLDEST_VERSION = 7;

  private ServerCheck() {}

  static Map<String, String> info(Server server) {
    Map<String, String> info = new HashMap<>();
    server
        .command(Command.INFO)
        .text()
        .lines()
        .filter(line -> line.contains(":"))
        .forEach(
            line ->
                info.put(
                    line.substring(0, line.indexOf(':')), line.substring(line.indexOf(':') + 1)));
    return info;
  }

  static void check(Server server, Settings settings, boolean toKeepJobs) {
    Map<String, String> info = info(server);
    String mode = info.getOrDefault("redis_mode", info.getOrDefault("server_mode", ""));
    if (mode.equals("sentinel") || mode.equals("cluster")) {
      throw settings.invalid(
          Setting.URL,
          "leads to Redis "
              + (mode.equals("cluster") ? "Cluster" : "Sentinel")
              + ", which is not supported. Name one standalone primary");
    }
    String version = info.getOrDefault("redis_version", "0.");
    if (Integer.parseInt(version.substring(0, version.indexOf('.'))) < OLDEST_VERSION) {
      throw new QueueException(
          "Siding needs Redis "
              + OLDEST_VERSION
              + " or later, or Valkey, and this is "
              + version
              + ".");
    }
    List<String> risks = new ArrayList<>();
    String policy = info.getOrDefault("maxmemory_policy", "not shown");
    // The volatile policies evict only keys that expire, and no job does.
    if (!policy.equals("noeviction") && !policy.startsWith("volatile-")) {
      risks.add(
          "may evict jobs, since its maxmemory-policy is " + policy + " (set it to noeviction)");
    }
    if (!"1".equals(info.get("aof_enabled"))) {
      risks.add("keeps no append-only file, so a restart loses jobs (set appendonly to yes)");
    }
    if (toKeepJobs && !risks.isEmpty() && !settings.find(Setting.REDIS_ALLOW_LOSS).orElse(false)) {
      throw new QueueException(
          "This Redis "
              + String.join(", and ", risks)
              + ". To use it as it is, set "
              + Setting.REDIS_ALLOW_LOSS.key()
              + "=true.");
    }
    int format = format(server);
    if (format == 0 && !toKeepJobs) {
      throw new QueueException(
          "This Redis has no Siding data under the prefix "
              + server.prefix
              + " Check siding.url and siding.redis-prefix.");
    }
    if (format > RedisStore.FORMAT) {
      throw new QueueException(
          "Siding's data in Redis is in format "
              + format
              + ", and this version knows only up to "
              + RedisStore.FORMAT
              + ". Upgrade Siding.");
    }
  }

  /** 0 if there is no data. */
  static int format(Server server) {
    String version = server.command(Command.HGET, server.prefix + "format", "version").text();
    return version.isEmpty() ? 0 : Integer.parseInt(version);
  }
}
