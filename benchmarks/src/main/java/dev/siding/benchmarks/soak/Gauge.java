package dev.siding.benchmarks.soak;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.math.Quantiles;
import dev.siding.QueueAdmin;
import dev.siding.benchmarks.application.Application;
import dev.siding.benchmarks.application.Backend;
import dev.siding.benchmarks.memory.WaitingBytes;
import dev.siding.benchmarks.stored.OnRedis;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.springframework.jdbc.core.JdbcTemplate;
import redis.clients.jedis.Jedis;

/** Something that must level off, and its samples so far. */
final class Gauge {
  /** How much higher the last third may be than the one before, beside a gauge's own slack. */
  private static final double FAIR_GROWTH = 1.05;

  private static final String ROWS =
      """
      SELECT (SELECT count(*) FROM siding_jobs) + (SELECT count(*) FROM siding_keys)
        + (SELECT count(*) FROM siding_links)
      """;

  private final String name;
  private final int slack;
  private final Callable<Number> read;
  private final List<Long> samples = new ArrayList<>();

  Gauge(String name, int slack, Callable<Number> read) {
    this.name = name;
    this.slack = slack;
    this.read = read;
  }

  static List<Gauge> ofJvm() {
    return List.of(
        new Gauge("heap kB", 500, () -> WaitingBytes.liveBytes() / 1000),
        new Gauge("threads", 2, ManagementFactory.getThreadMXBean()::getThreadCount));
  }

  static List<Gauge> ofStore(Backend backend, String url, Application application) {
    JdbcTemplate database = new JdbcTemplate(application.pool());
    Function<String, Callable<Number>> query =
        sql -> () -> requireNonNull(database.queryForObject(sql, Long.class));
    Callable<Number> pooled = () -> application.pool().getHikariPoolMXBean().getTotalConnections();
    return switch (backend) {
      case POSTGRES ->
          gauges(
              query.apply(
                  "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"),
              query.apply(ROWS),
              query.apply("SELECT pg_database_size(current_database())"));
      case SQLITE -> {
        String file = url.substring("jdbc:sqlite:".length());
        yield gauges(
            pooled,
            query.apply(ROWS),
            () -> Files.size(Path.of(file)) + Files.size(Path.of(file + "-wal")));
      }
      case REDIS ->
          gauges(
              ask(url, server -> OnRedis.field(server.info(), "connected_clients")),
              ask(url, Jedis::dbSize),
              ask(url, server -> OnRedis.field(server.info(), "used_memory")));
      default ->
          List.of(
              new Gauge("connections", 2, pooled),
              new Gauge("jobs", 500, () -> keptJobs(application.queue().admin())));
    };
  }

  private static List<Gauge> gauges(
      Callable<Number> connections, Callable<Number> entries, Callable<Number> bytes) {
    return List.of(
        new Gauge("connections", 2, connections),
        // History is pruned every few seconds, so a sample may fall before or after.
        new Gauge("entries", 3 * Traffic.JOBS_PER_SECOND, entries),
        new Gauge("store kB", 1000, () -> bytes.call().longValue() / 1000));
  }

  private static Callable<Number> ask(String url, Function<Jedis, Number> question) {
    return () -> {
      try (Jedis server = OnRedis.connect(url)) {
        return question.apply(server);
      }
    };
  }

  private static long keptJobs(QueueAdmin admin) {
    return admin.queues().stream()
        .flatMap(queue -> queue.counts().values().stream())
        .reduce(0L, Long::sum);
  }

  /** Takes a sample, and returns it with the gauge's name. */
  String sample() throws Exception {
    samples.add(read.call().longValue());
    return String.format(Locale.ROOT, "%s %,d", name, Iterables.getLast(samples));
  }

  /** Compares the median of the last third with that of the third before. */
  Optional<String> fault() {
    int end = samples.size();
    int third = end / 3;
    double before = Quantiles.median().compute(samples.subList(end - 2 * third, end - third));
    double last = Quantiles.median().compute(samples.subList(end - third, end));
    return last <= before * FAIR_GROWTH + slack
        ? Optional.empty()
        : Optional.of(
            String.format(Locale.ROOT, "%s grew from %,.0f to %,.0f", name, before, last));
  }
}
