package dev.siding.internal.lifecycle;

import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import java.util.List;
import java.util.Set;

/** Keeps track of what ended jobs leave behind, so that it can be pruned. */
public interface History {
  /** A row has been written in a state that has ended. */
  default void ended(JobRow row) {}

  /** Rows have been deleted. */
  default void deleted(UnitOfWork unit, List<JobRow> rows) {}

  /** Stack traces have been written, and jobs have begun or ceased to use some. */
  void tracesChanged(
      UnitOfWork unit, Set<String> written, List<ListEntry> begun, List<ListEntry> ceased);

  /** A key has been written that will outlast its jobs: a batch's or a rate's. */
  default void keyOutlastsJobs() {}

  /** A transaction's work is done, so no row can be taken from under it. */
  default void beforeCommit(UnitOfWork unit) {}
}
