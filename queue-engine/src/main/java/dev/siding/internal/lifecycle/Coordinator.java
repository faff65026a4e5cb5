package dev.siding.internal.lifecycle;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.JobRow;
import java.util.Collection;
import java.util.List;

/** Writes what one transaction's changes mean for other jobs. Plain jobs never get here. */
public interface Coordinator {
  /** The keys of limits, unique jobs and batches all start so. */
  String KEY_PREFIX = "key/";

  /**
   * Beyond this many jobs, the round trips that {@link #lockAhead} saves matter less than its
   * locks.
   */
  int MOST_LOCKED_AHEAD = 100;

  /**
   * Reads in one round trip what changes to these jobs are likely to need: their keys, and the jobs
   * that wait for those.
   *
   * @param ids rows to lock first
   * @return those of them that nobody else had locked
   */
  @CanIgnoreReturnValue
  List<JobRow> lockAhead(List<JobRow> jobs, Collection<Long> ids);

  /** A row has just been written in a new state. */
  void changed(JobRow row);

  /** Rows have been deleted. */
  void deleted(List<JobRow> rows);

  /** A claim ends with its job not started, so its rate permits were not used. */
  void refund(JobRow claimed);

  /** Writes all that follows from the calls so far. */
  void run();
}
