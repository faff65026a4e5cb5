package dev.siding.admin;

import dev.siding.JobInfo;
import dev.siding.JobState;
import java.util.List;

/**
 * The newest dead jobs, grouped by what went wrong.
 *
 * @param groups the largest first
 * @param sampled how many jobs were looked at
 * @param complete whether that was all of them; if not, there are more, and maybe other groups
 */
public record DeadGroups(List<Group> groups, int sampled, boolean complete) {
  /**
   * Jobs of one type that died of the same error.
   *
   * @param type the name of the jobs' class
   * @param error the error's class and message, with its numbers as #
   * @param count how many of those looked at
   * @param newest the one that died last
   */
  public record Group(String type, String error, int count, JobInfo newest) {
    /** All dead jobs of this group, looked at or not. */
    public JobFilter filter() {
      return JobFilter.in(JobState.DEAD).type(type).error(error);
    }
  }
}
