package dev.siding.internal.config;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import dev.siding.JobOptions;
import java.util.Locale;
import java.util.Map;
import org.slf4j.MDC;

/**
 * Copies some keys of SLF4J's MDC from the pusher to the job, in the job's meta. Meta is stored and
 * shown, and the other keys may hold secrets.
 */
public final class Mdc {
  private static final String PREFIX = "mdc.";
  private static final CharMatcher PUNCTUATION = CharMatcher.anyOf("-_.").precomputed();

  public static final Mdc IDS =
      parse(
          "requestId, X-Request-Id, correlationId, X-Correlation-Id, traceId, spanId, dd.trace_id,"
              + " dd.span_id");

  private final ImmutableSet<String> keys;

  private Mdc(ImmutableSet<String> keys) {
    this.keys = keys;
  }

  static Mdc parse(String text) {
    ImmutableSet.Builder<String> keys = ImmutableSet.builder();
    for (String key : Splitter.on(',').trimResults().omitEmptyStrings().split(Values.text(text))) {
      if (key.contains("*") && !key.equals("*")) {
        throw Values.wrong(key, "whole keys between commas, or * for all");
      }
      keys.add(fold(key));
    }
    return new Mdc(keys.build());
  }

  private static String fold(String key) {
    return PUNCTUATION.removeFrom(key).toLowerCase(Locale.ROOT);
  }

  /** The options, with these keys of this thread's MDC added. */
  public JobOptions addTo(JobOptions options) {
    Map<String, String> context = MDC.getCopyOfContextMap();
    if (context == null || context.isEmpty()) {
      return options;
    }
    JobOptions captured = options;
    for (Map.Entry<String, String> entry : context.entrySet()) {
      String key = entry.getKey();
      if (key != null
          && entry.getValue() != null
          && (keys.contains("*") || keys.contains(fold(key)))
          && !options.meta().containsKey(PREFIX + key)) {
        captured = captured.meta(PREFIX + key, entry.getValue());
      }
    }
    return captured;
  }

  /** Adds what {@link #addTo} kept to this thread's MDC. */
  public static void install(JobOptions options) {
    if (!options.meta().isEmpty()) {
      options
          .meta()
          .forEach(
              (key, value) -> {
                if (key.startsWith(PREFIX)) {
                  MDC.put(key.substring(PREFIX.length()), value);
                }
              });
    }
  }
}
