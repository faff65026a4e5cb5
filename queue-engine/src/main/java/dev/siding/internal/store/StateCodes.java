package dev.siding.internal.store;

import com.google.common.collect.ImmutableList;
import dev.siding.JobState;

/** The numbers by which shared stores know the states. They are part of the stored format. */
public final class StateCodes {
  private static final ImmutableList<JobState> STATES =
      ImmutableList.of(
          JobState.SCHEDULED,
          JobState.BLOCKED,
          JobState.READY,
          JobState.RUNNING,
          JobState.SUCCEEDED,
          JobState.DEAD,
          JobState.CANCELLED);

  private StateCodes() {}

  public static int of(JobState state) {
    return STATES.indexOf(state);
  }

  public static JobState state(int code) {
    return STATES.get(code);
  }
}
