package dev.siding.internal.lifecycle;

import java.time.Duration;

/**
 * How the engine's rules differ between backends. What a backend does for the engine is in its
 * hooks.
 *
 * @param shared whether jobs outlive this process, and other processes work on them too
 * @param runsAtOnce whether jobs run as they are pushed, whatever time or key they would wait for
 * @param hasJobsWithoutRows whether some jobs get their rows only when someone reads
 * @param acceptsTransactions whether a job may call {@link dev.siding.JobContext#succeedWithin}
 * @param mostCoordinatedAtOnce a push of more coordinated jobs leaves their keys to the workers
 * @param mostCounted how many rows one reading of the backlog may count
 * @param progressInterval the least time between two writes of a job's progress
 */
public record BackendPolicy(
    boolean shared,
    boolean runsAtOnce,
    boolean hasJobsWithoutRows,
    boolean acceptsTransactions,
    int mostCoordinatedAtOnce,
    int mostCounted,
    Duration progressInterval) {

  public static final BackendPolicy STORED =
      new BackendPolicy(true, false, false, true, 10_000, 1_000_000, Duration.ofMillis(250));
  public static final BackendPolicy THREADED =
      inMemory(/* runsAtOnce= */ false, /* threaded= */ true);
  public static final BackendPolicy TEST = inMemory(/* runsAtOnce= */ false, /* threaded= */ false);
  public static final BackendPolicy INLINE =
      inMemory(/* runsAtOnce= */ true, /* threaded= */ false);

  /** Memory's writes and counts cost too little to need a bound. */
  private static BackendPolicy inMemory(boolean runsAtOnce, boolean threaded) {
    return new BackendPolicy(
        false,
        runsAtOnce,
        threaded,
        !threaded,
        Integer.MAX_VALUE,
        Integer.MAX_VALUE,
        Duration.ZERO);
  }
}
