package dev.siding.admin;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.support.Validation;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which jobs to list or change. Start with {@link #in}; each other method returns a narrower copy.
 *
 * @param state the jobs' state
 * @param queue their named queue, or null for any
 * @param type their class's name, full or simple, or null for any
 * @param meta values that they must all have
 * @param error their last error as {@link DeadGroups.Group#error} has it, or null for any
 * @param worker the id of the process that claimed them last, or null for any
 * @param limit the most jobs on a page
 * @param after where the page before ended, or null for the first
 */
public record JobFilter(
    JobState state,
    @Nullable String queue,
    @Nullable String type,
    Map<String, String> meta,
    @Nullable String error,
    @Nullable String worker,
    int limit,
    @Nullable String after) {
  public JobFilter {
    requireNonNull(state, "state");
    meta = Map.copyOf(meta);
    checkArgument(limit >= 1 && limit <= 1000, "A page holds 1 to 1000 jobs, not %s.", limit);
  }

  /** All jobs in a state, 50 to a page. */
  public static JobFilter in(JobState state) {
    return new JobFilter(state, null, null, Map.of(), null, null, 50, null);
  }

  public JobFilter queue(String name) {
    return new JobFilter(
        state, Validation.queueName(name), type, meta, error, worker, limit, after);
  }

  public JobFilter type(String className) {
    return new JobFilter(
        state, queue, requireNonNull(className), meta, error, worker, limit, after);
  }

  public JobFilter meta(String key, String value) {
    Map<String, String> more = new HashMap<>(meta);
    more.put(key, value);
    return new JobFilter(state, queue, type, more, error, worker, limit, after);
  }

  public JobFilter error(String groupError) {
    return new JobFilter(
        state, queue, type, meta, requireNonNull(groupError), worker, limit, after);
  }

  public JobFilter worker(String id) {
    return new JobFilter(state, queue, type, meta, error, requireNonNull(id), limit, after);
  }

  public JobFilter limit(int jobs) {
    return new JobFilter(state, queue, type, meta, error, worker, jobs, after);
  }

  /** Goes on from a page's {@link JobPage#next}. */
  public JobFilter after(String next) {
    return new JobFilter(state, queue, type, meta, error, worker, limit, requireNonNull(next));
  }
}
