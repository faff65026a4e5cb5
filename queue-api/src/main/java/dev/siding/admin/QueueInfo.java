package dev.siding.admin;

import dev.siding.JobState;
import java.time.Duration;
import java.util.Map;

/**
 * One named queue at one moment.
 *
 * @param name its name
 * @param paused whether it is paused
 * @param counts its jobs in each state, each counted up to {@link #COUNT_CAP}
 * @param longestWait how long its oldest ready job has been due; zero if it has none
 */
public record QueueInfo(
    String name, boolean paused, Map<JobState, Long> counts, Duration longestWait) {
  /** A count of this many means this many or more. */
  public static final int COUNT_CAP = 100_000;

  public long count(JobState state) {
    return counts.getOrDefault(state, 0L);
  }
}
