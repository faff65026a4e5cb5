package dev.siding;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a job is to be run. Immutable: each setter returns a copy. */
public final class JobOptions {
  private static final JobOptions DEFAULTS = new JobOptions(Map.of());

  private final Map<String, String> meta;

  private JobOptions(Map<String, String> meta) {
    this.meta = meta;
  }

  /** Options with nothing set. */
  public static JobOptions defaults() {
    return DEFAULTS;
  }

  /** Stores a value with the job, such as a tenant or a trace. */
  public JobOptions meta(String key, String value) {
    checkArgument(!requireNonNull(key, "meta key").isBlank(), "A meta key must not be empty.");
    requireNonNull(value, "meta value");
    return new JobOptions(
        ImmutableMap.<String, String>builder().putAll(meta).put(key, value).buildKeepingLast());
  }

  /** The values stored with the job. */
  public Map<String, String> meta() {
    return meta;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JobOptions options && meta.equals(options.meta);
  }

  @Override
  public int hashCode() {
    return meta.hashCode();
  }
}
