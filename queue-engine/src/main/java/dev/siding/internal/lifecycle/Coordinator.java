package dev.siding.internal.lifecycle;

import dev.siding.internal.store.JobRow;
import java.util.List;

/** Writes what one transaction's changes mean for other jobs. Plain jobs never get here. */
public interface Coordinator {
  /** The keys of limits, unique jobs and batches all start so. */
  String KEY_PREFIX = "key/";

  /** A row has just been written in a new state. */
  void changed(JobRow row);

  /** Rows have been deleted. */
  void deleted(List<JobRow> rows);

  /** A claim ends with its job not started, so its rate permits were not used. */
  void refund(JobRow claimed);

  /** Writes all that follows from the calls so far. */
  void run();
}
