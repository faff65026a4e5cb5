package dev.siding;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.siding.internal.support.Parent;
import dev.siding.internal.support.Validation;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a job is to be run. Immutable: each setter returns a copy, and refuses a bad value with an
 * {@link IllegalArgumentException}.
 */
public final class JobOptions {
  /** The named queue of a job that names none. */
  public static final String DEFAULT_QUEUE = "default";

  private static final JobOptions DEFAULTS = new JobOptions(new Object[Option.ALL.size()]);
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

  private static final int MOST_KEYS = 16;

  /** A key lists its holders, so each change to it costs time for every one. */
  private static final int HIGHEST_LIMIT = 10_000;

  private enum Option {
    QUEUE,
    PRIORITY,
    DELAY,
    AT,
    MAX_ATTEMPTS,
    TIMEOUT,
    META,
    UNIQUE,
    COALESCE,
    ORDERED,
    CONCURRENCY,
    RATE,
    AFTER,
    BATCH;

    private static final Option[] INVOLVING_OTHERS = {
      UNIQUE, COALESCE, ORDERED, CONCURRENCY, RATE, AFTER, BATCH
    };

    static final ImmutableList<Option> ALL = ImmutableList.copyOf(values());

    String method() {
      return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
    }
  }

  /** By option; null where it is not set. */
  private final @Nullable Object[] values;

  private JobOptions(@Nullable Object[] values) {
    this.values = values;
  }

  /** Options with nothing set. */
  public static JobOptions defaults() {
    return DEFAULTS;
  }

  /** Puts the job on a named queue. Named queues share workers fairly, and can be paused. */
  public JobOptions queue(String name) {
    return with(Option.QUEUE, Validation.queueName(name));
  }

  public String queue() {
    return get(Option.QUEUE) instanceof String name ? name : DEFAULT_QUEUE;
  }

  /** Within a named queue, lower runs first. The default is 0. */
  public JobOptions priority(int priority) {
    return with(Option.PRIORITY, priority);
  }

  public int priority() {
    return get(Option.PRIORITY) instanceof Integer priority ? priority : 0;
  }

  /** Runs the job no sooner than this long after the push. Replaces {@link #at(Instant)}. */
  public JobOptions delay(Duration delay) {
    return with(Option.DELAY, Validation.notNegative(delay, "A delay"));
  }

  public Optional<Duration> delay() {
    return Optional.ofNullable((Duration) get(Option.DELAY));
  }

  /** Runs the job no sooner than this; at once if it is past. Replaces {@link #delay(Duration)}. */
  public JobOptions at(Instant time) {
    checkArgument(
        !requireNonNull(time, "time").isAfter(LATEST),
        "A run-at time must be before the year 10000, but is %s.",
        time);
    return with(Option.AT, time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time);
  }

  public Optional<Instant> at() {
    return Optional.ofNullable((Instant) get(Option.AT));
  }

  /** How many attempts may fail before the job is dead. Else {@code siding.max-attempts} says. */
  public JobOptions maxAttempts(int attempts) {
    checkArgument(attempts > 0, "maxAttempts must be at least 1, but is %s.", attempts);
    return with(Option.MAX_ATTEMPTS, attempts);
  }

  public OptionalInt maxAttempts() {
    return get(Option.MAX_ATTEMPTS) instanceof Integer attempts
        ? OptionalInt.of(attempts)
        : OptionalInt.empty();
  }

  /** Interrupts an attempt that runs this long, and counts it as failed. */
  public JobOptions timeout(Duration timeout) {
    return with(Option.TIMEOUT, Validation.positive(timeout, "A timeout"));
  }

  public Optional<Duration> timeout() {
    return Optional.ofNullable((Duration) get(Option.TIMEOUT));
  }

  /** Stores a value with the job, such as a tenant or a trace. */
  public JobOptions meta(String key, String value) {
    checkArgument(!requireNonNull(key, "meta key").isBlank(), "A meta key must not be empty.");
    checkArgument(
        key.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE),
        "A meta key must hold no half of a surrogate pair.");
    return withEntries(Option.META, ImmutableMap.of(key, requireNonNull(value, "meta value")));
  }

  public Map<String, String> meta() {
    return entries(Option.META);
  }

  /**
   * While a job with this key has not ended, another push adds nothing, and its handle is
   * {@linkplain JobHandle#duplicate that job's}. Replaces {@link #coalesce(String)}.
   */
  public JobOptions unique(String key) {
    return with(Option.UNIQUE, Validation.name(key, "A key"));
  }

  public Optional<String> unique() {
    return Optional.ofNullable((String) get(Option.UNIQUE));
  }

  /** As {@link #unique(String)}, which it replaces, but only until the job starts. */
  public JobOptions coalesce(String key) {
    return with(Option.COALESCE, Validation.name(key, "A key"));
  }

  public Optional<String> coalesce() {
    return Optional.ofNullable((String) get(Option.COALESCE));
  }

  /** Jobs with this key run one at a time in push order. A retry does not change that order. */
  public JobOptions ordered(String key) {
    return withKey(Option.ORDERED, key, true);
  }

  public Set<String> ordered() {
    return entries(Option.ORDERED).keySet();
  }

  /** At most so many jobs with this key run at once, in all processes. The newest limit wins. */
  public JobOptions concurrency(String key, int limit) {
    checkArgument(limit > 0, "A concurrency limit must be at least 1, but is %s.", limit);
    checkArgument(
        limit <= HIGHEST_LIMIT,
        "A concurrency limit must be at most %s, but is %s.",
        HIGHEST_LIMIT,
        limit);
    return withKey(Option.CONCURRENCY, key, limit);
  }

  public Map<String, Integer> concurrency() {
    return entries(Option.CONCURRENCY);
  }

  /**
   * At most so many jobs with this key start in any window of this length. The newest rate wins.
   */
  public JobOptions rate(String key, int permits, Duration per) {
    return withKey(Option.RATE, key, new Rate(permits, per));
  }

  public Map<String, Rate> rates() {
    return entries(Option.RATE);
  }

  /**
   * How many jobs may start in how long.
   *
   * @param permits at least 1
   * @param per longer than zero
   */
  public record Rate(int permits, Duration per) {
    public Rate {
      checkArgument(permits > 0, "A rate's permits must be at least 1, but are %s.", permits);
      Validation.positive(per, "A rate's period");
    }
  }

  /**
   * Starts the job once these have all succeeded. While one is dead it waits for that one's retry;
   * if one is cancelled or deleted, so is it.
   */
  public JobOptions after(JobHandle... jobs) {
    return after(Arrays.asList(jobs));
  }

  /** As {@link #after(JobHandle...)}. */
  public JobOptions after(Collection<? extends JobHandle> jobs) {
    Map<String, Parent> parents = new LinkedHashMap<>();
    for (JobHandle job : jobs) {
      parents.put(job.id(), job instanceof Parent.Source own ? own.asParent() : Parent.BY_ID);
    }
    return parents.isEmpty() ? this : withEntries(Option.AFTER, parents);
  }

  /** As {@link #after(JobHandle...)}, by ids. The push is refused if one is not in the store. */
  public JobOptions afterIds(Collection<String> ids) {
    return ids.isEmpty() ? this : withEntries(Option.AFTER, Maps.toMap(ids, id -> Parent.BY_ID));
  }

  public Set<String> afterIds() {
    return get(Option.AFTER) == null ? Set.of() : new Parent.Ids(entries(Option.AFTER));
  }

  /** Adds the job to a batch that has not ended. */
  public JobOptions batch(String id) {
    return with(Option.BATCH, Validation.name(id, "A batch's id"));
  }

  public Optional<String> batch() {
    return Optional.ofNullable((String) get(Option.BATCH));
  }

  /** Whether the job depends on others: by a key, a job it is after, or a batch. */
  public boolean involvesOthers() {
    for (Option option : Option.INVOLVING_OTHERS) {
      if (get(option) != null) {
        return true;
      }
    }
    return false;
  }

  /** These options, with whatever is set in {@code other} on top. */
  @SuppressWarnings("ReferenceEquality") // Only DEFAULTS has nothing set.
  public JobOptions overriddenBy(JobOptions other) {
    if (this == DEFAULTS || other == DEFAULTS) {
      return this == DEFAULTS ? other : this;
    }
    JobOptions merged = this;
    for (Option option : Option.ALL) {
      Object value = other.get(option);
      if (value != null) {
        merged =
            value instanceof Map<?, ?> map
                ? merged.withEntries(option, map)
                : merged.with(option, value);
      }
    }
    return merged;
  }

  /** The names of the options that are set, so that a backend can refuse those it lacks. */
  public List<String> names() {
    return Option.ALL.stream().filter(option -> get(option) != null).map(Option::method).toList();
  }

  @SuppressWarnings("EnumOrdinal") // A push reads these, and an array is the cheapest map.
  private static int index(Option option) {
    return option.ordinal();
  }

  private @Nullable Object get(Option option) {
    return values[index(option)];
  }

  @SuppressWarnings("unchecked") // Each setter fixes its option's types.
  private <V> Map<String, V> entries(Option option) {
    return get(option) instanceof ImmutableMap<?, ?> map ? (Map<String, V>) map : ImmutableMap.of();
  }

  private JobOptions withKey(Option option, String key, Object value) {
    JobOptions more = withEntries(option, ImmutableMap.of(Validation.name(key, "A key"), value));
    checkArgument(
        more.entries(option).size() <= MOST_KEYS,
        "A job can have at most %s keys of a kind.",
        MOST_KEYS);
    return more;
  }

  private JobOptions withEntries(Option option, Map<?, ?> added) {
    return with(
        option,
        get(option) == null
            ? ImmutableMap.copyOf(added)
            : ImmutableMap.builder().putAll(entries(option)).putAll(added).buildKeepingLast());
  }

  private JobOptions with(Option option, Object value) {
    @Nullable Object[] copy = values.clone();
    if (option == Option.DELAY || option == Option.AT) {
      copy[index(Option.DELAY)] = null;
      copy[index(Option.AT)] = null;
    }
    if (option == Option.UNIQUE || option == Option.COALESCE) {
      copy[index(Option.UNIQUE)] = null;
      copy[index(Option.COALESCE)] = null;
    }
    copy[index(option)] = value;
    return new JobOptions(copy);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof JobOptions options && Arrays.equals(values, options.values));
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }

  @Override
  public String toString() {
    return Option.ALL.stream()
        .filter(option -> get(option) != null)
        .map(option -> option.method() + "=" + get(option))
        .collect(Collectors.joining(", ", "JobOptions[", "]"));
  }
}
