package dev.siding.internal.store;

import dev.siding.JobOptions;

/** How much must be decided for a job before it can run. Each kind may take the next one's path. */
public enum JobKind {
  /** Nothing: it may go straight to a worker of the default queue. */
  PLAIN,
  /** It is ready at once, but has a named queue, a priority or a timeout. */
  READY,
  /** It is due some time after its push. */
  DELAYED,
  /** It is due at a set time, which must be compared with the store's. */
  TIMED,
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
      return TIMED;
    }
    if (options.delay().isPresent()) {
      return DELAYED;
    }
    return options.priority() == 0
            && options.timeout().isEmpty()
            && options.queue().equals(JobOptions.DEFAULT_QUEUE)
        ? PLAIN
        : READY;
  }

  public boolean isAtMost(JobKind other) {
    return compareTo(other) <= 0;
  }
}
