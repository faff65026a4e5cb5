package dev.siding;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.siding.internal.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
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

  private enum Option {
    QUEUE,
    PRIORITY,
    DELAY,
    AT,
    MAX_ATTEMPTS,
    TIMEOUT,
    META;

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
    return with(Option.QUEUE, Limits.queueName(name));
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
    return with(Option.DELAY, Limits.notNegative(delay, "A delay"));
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
    return with(Option.TIMEOUT, Limits.positive(timeout, "A timeout"));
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

  private JobOptions withEntries(Option option, Map<?, ?> added) {
    return with(
        option, ImmutableMap.builder().putAll(entries(option)).putAll(added).buildKeepingLast());
  }

  private JobOptions with(Option option, Object value) {
    @Nullable Object[] copy = values.clone();
    if (option == Option.DELAY || option == Option.AT) {
      copy[index(Option.DELAY)] = null;
      copy[index(Option.AT)] = null;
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
