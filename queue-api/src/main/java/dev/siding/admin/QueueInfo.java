package dev.siding.admin;

import dev.siding.JobState;
import java.time.Duration;
import java.util.Map;

/**
 * One named queue at one moment.
 *
 * @param name its name
 * @param paused whether it is paused
 * @param counts its jobs in each state, counted up to the cap
 * @param cap a count of this many means this many or more; the more queues, the lower it is
 * @param longestWait how long its oldest ready job has been due; zero if it has none
 */
public record QueueInfo(
    String name, boolean paused, Map<JobState, Long> counts, int cap, Duration longestWait) {
  public long count(JobState state) {
    return counts.getOrDefault(state, 0L);
  }

  /** Whether there may be more jobs in this state than were counted. */
  public boolean isCapped(JobState state) {
    return count(state) >= cap;
  }
}
