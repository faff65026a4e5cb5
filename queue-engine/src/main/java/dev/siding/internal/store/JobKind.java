package dev.siding.internal.store;

import dev.siding.JobOptions;
import java.time.Duration;

/**
 * How much must be decided for a job before it can run. They go from least to most, and a path that
 * serves one kind serves those before it.
 */
public enum JobKind {
  /** Nothing: it may go straight to a worker of the default queue. */
  PLAIN,
  /** It is ready at once, but has a named queue, a priority or a timeout. */
  IMMEDIATE,
  /** It is due some time after its push. */
  DELAYED,
  /** It is due at a set time, which must be compared with the store's. */
  AT_SET_TIME,
  /** It has a key, a parent or a batch, and so depends on other jobs. */
  COORDINATED;

  public static JobKind of(JobOptions options) {
    if (options.equals(JobOptions.defaults())) {
      return PLAIN;
    }
    if (options.involvesOthers()) {
      return COORDINATED;
    }
    if (options.at().isPresent()) {
      return AT_SET_TIME;
    }
    if (!options.delay().orElse(Duration.ZERO).isZero()) {
      return DELAYED;
    }
    return options.priority() == 0
            && options.timeout().isEmpty()
            && options.queue().equals(JobOptions.DEFAULT_QUEUE)
        ? PLAIN
        : IMMEDIATE;
  }

  public boolean isAtMost(JobKind other) {
    return compareTo(other) <= 0;
  }
}
