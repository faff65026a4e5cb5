package dev.siding.internal;

import dev.siding.JobOptions;
import java.util.Map;
import org.slf4j.MDC;

/** Carries SLF4J's MDC from the pusher to the job, in the job's meta. */
public final class Mdc {
  private static final String PREFIX = "mdc.";

  private Mdc() {}

  /** The options, with this thread's MDC added. */
  public static JobOptions capture(JobOptions options) {
    Map<String, String> context = MDC.getCopyOfContextMap();
    if (context == null || context.isEmpty()) {
      return options;
    }
    JobOptions captured = options;
    for (Map.Entry<String, String> entry : context.entrySet()) {
      String key = PREFIX + entry.getKey();
      if (entry.getValue() != null && !options.meta().containsKey(key)) {
        captured = captured.meta(key, entry.getValue());
      }
    }
    return captured;
  }

  /** Adds what {@link #capture} kept to this thread's MDC. */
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
