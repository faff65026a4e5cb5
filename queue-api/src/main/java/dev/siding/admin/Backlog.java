package dev.siding.admin;

import dev.siding.JobState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The jobs that wait, run or are dead, counted with bounded work. No store indexes by type, so only
 * the first jobs of each named queue and state are told apart by it.
 *
 * @param groups the counts; several may have the same queue, state and type
 * @param capped whether there are more jobs than were counted
 */
public record Backlog(List<Group> groups, boolean capped) {
  /** The states that are counted, in the order in which they get their share of the work. */
  public static final List<JobState> STATES =
      List.of(
          JobState.RUNNING, JobState.READY, JobState.BLOCKED, JobState.SCHEDULED, JobState.DEAD);

  /**
   * Some jobs of one named queue, in one state.
   *
   * @param queue the named queue
   * @param state their state
   * @param type the name of their class; empty for all after the first
   * @param jobs how many they are
   * @param longestWait how long the oldest has been due, if they are ready; else zero
   */
  public record Group(
      String queue, JobState state, Optional<String> type, long jobs, Duration longestWait) {}
}
