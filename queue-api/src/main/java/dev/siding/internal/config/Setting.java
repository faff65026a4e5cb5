package dev.siding.internal.config;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.siding.QueueException;
import dev.siding.internal.support.Text;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A key, and how its value is read. A parser's exception says what the value must be. */
public record Setting<T>(String key, Function<String, T> parser) implements Settings.Key<T> {
  public static final int DEFAULT_CAPACITY = 100_000;

  public static final Setting<String> BACKEND = new Setting<>("siding.backend", Values::text);
  public static final Setting<String> URL = new Setting<>("siding.url", Values::text);
  public static final Setting<String> USER = new Setting<>("siding.user", Values::text);
  public static final Setting<String> PASSWORD = new Setting<>("siding.password", text -> text);
  public static final Setting<Integer> WORKERS =
      new Setting<>("siding.workers", text -> Values.number(text, 0, 100_000));
  public static final Setting<QueueNames> QUEUES =
      new Setting<>("siding.queues", QueueNames::parse);
  public static final Setting<Integer> MAX_ATTEMPTS =
      new Setting<>("siding.max-attempts", text -> Values.number(text, 1, Integer.MAX_VALUE));
  public static final Setting<Boolean> VIRTUAL_THREADS =
      new Setting<>("siding.virtual-threads", Values::flag);
  public static final Setting<Integer> CAPACITY =
      new Setting<>("siding.capacity", text -> Values.number(text, 1, Integer.MAX_VALUE));
  public static final Setting<Duration> PUSH_TIMEOUT =
      new Setting<>("siding.push-timeout", Values::duration);
  public static final Setting<Duration> SHUTDOWN_TIMEOUT =
      new Setting<>("siding.shutdown-timeout", Values::duration);
  public static final Setting<Boolean> SHUTDOWN_HOOK =
      new Setting<>("siding.shutdown-hook", Values::flag);
  public static final Setting<String> ERROR_HANDLER =
      new Setting<>("siding.error-handler", Values::text);

  public static final Setting<Duration> LEASE =
      new Setting<>("siding.lease", text -> Values.duration(text, Duration.ofSeconds(1)));
  public static final Setting<Duration> KEEP_SUCCEEDED =
      new Setting<>("siding.keep-succeeded", Values::duration);
  public static final Setting<Integer> MAX_PAYLOAD =
      new Setting<>("siding.max-payload", Values::size);
  public static final Setting<Map<String, String>> ALIASES =
      new Setting<>("siding.aliases", Values::aliases);

  public static final Setting<Mdc> MDC = new Setting<>("siding.mdc", Mdc::parse);
  public static final Setting<String> SCHEMA = new Setting<>("siding.schema", Values::text);
  public static final Setting<String> REDIS_PREFIX =
      new Setting<>("siding.redis-prefix", Values::text);
  public static final Setting<Boolean> REDIS_ALLOW_LOSS =
      new Setting<>("siding.redis-allow-loss", Values::flag);

  public static final ImmutableMap<String, Setting<?>> ALL =
      Maps.uniqueIndex(
          List.<Setting<?>>of(
              BACKEND,
              URL,
              USER,
              PASSWORD,
              WORKERS,
              QUEUES,
              MAX_ATTEMPTS,
              VIRTUAL_THREADS,
              CAPACITY,
              PUSH_TIMEOUT,
              SHUTDOWN_TIMEOUT,
              SHUTDOWN_HOOK,
              ERROR_HANDLER,
              LEASE,
              KEEP_SUCCEEDED,
              MAX_PAYLOAD,
              ALIASES,
              MDC,
              SCHEMA,
              REDIS_PREFIX,
              REDIS_ALLOW_LOSS),
          Setting::key);

  /** The environment has underscores for dots and dashes alike, so either may stand here. */
  private static final Pattern QUEUE_WORKERS = Pattern.compile("siding\\.queue[.-](.+)[.-]workers");

  @Override
  public T parse(String text) {
    Values.checkAlone(text);
    return parser.apply(text);
  }

  /** The threads set aside for one named queue. */
  public static Setting<Integer> workersOf(String queue) {
    return new Setting<>(
        "siding.queue." + QueueNames.fold(queue) + ".workers",
        text -> Values.number(text, 1, 100_000));
  }

  public static Map<String, Integer> workersByQueue(Settings settings) {
    Map<String, Integer> workers = new TreeMap<>();
    for (String key : settings.entries().keySet()) {
      Matcher queue = QUEUE_WORKERS.matcher(key);
      if (queue.matches()) {
        workers.put(queue.group(1), settings.find(workersOf(queue.group(1))).orElseThrow());
      }
    }
    return workers;
  }

  public static Duration pushTimeout(Settings settings) {
    return settings.find(PUSH_TIMEOUT).orElse(Duration.ofSeconds(5));
  }

  /** The limit on every wait for a store's answer. */
  public static Duration storeTimeout(Settings settings) {
    return Duration.ofSeconds(Math.max(2, Math.min(3600, pushTimeout(settings).toSeconds())));
  }

  public static Duration lease(Settings settings) {
    return settings.find(LEASE).orElse(Duration.ofSeconds(10));
  }

  public static int defaultWorkers() {
    return 5 * Runtime.getRuntime().availableProcessors();
  }

  /** The setting with this lower-case key. */
  static Optional<Setting<?>> named(String key) {
    Matcher queue = QUEUE_WORKERS.matcher(key);
    return queue.matches()
        ? Optional.of(workersOf(queue.group(1)))
        : ScheduleSettings.named(key).or(() -> Optional.ofNullable(ALL.get(key)));
  }

  /** As {@link #named}, but refuses an unknown key, which {@code where} names in the message. */
  public static Setting<?> require(String key, String where) {
    Optional<Setting<?>> setting = named(key);
    if (setting.isEmpty()) {
      String advice =
          suggestion(key)
              .map(meant -> "Did you mean " + meant + "?")
              .orElse("The settings are " + String.join(", ", ALL.keySet()) + ".");
      throw new QueueException(where + " is not a setting. " + advice);
    }
    return setting.get();
  }

  static Optional<String> suggestion(String key) {
    List<String> parts = Splitter.on('.').splitToList(key);
    if (parts.size() == 4 && Spelling.closest(parts.get(1), List.of("schedule"), 2).isPresent()) {
      return Spelling.closest(
              key, new ScheduleSettings(parts.get(2)).all().stream().map(Setting::key).toList(), 9)
          .map(Text::printable);
    }
    if (parts.size() == 4
        && Spelling.closest(key, List.of(workersOf(parts.get(2)).key()), 3).isPresent()) {
      return Optional.of(Text.printable(workersOf(parts.get(2)).key()));
    }
    return Spelling.closest(key, ALL.keySet(), 3)
        .or(() -> Spelling.closest("siding." + key, ALL.keySet(), 1));
  }
}
