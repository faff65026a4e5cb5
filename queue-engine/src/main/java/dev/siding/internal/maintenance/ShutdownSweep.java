package dev.siding.internal.maintenance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobFailure;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.execution.ExecutionConfig;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.memory.MemoryStore;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What becomes of waiting jobs when a queue that keeps them only in memory closes. */
public final class ShutdownSweep {
  private final JobRepository repository;
  private final ExecutionConfig config;
  private final MemoryStore store;
  private final Set<Long> madeDue = new HashSet<>();

  public ShutdownSweep(JobRepository repository, ExecutionConfig config, MemoryStore store) {
    this.config = config;
    this.repository = repository;
    this.store = store;
  }

  /** Makes each job that waits for a retry due now, once. Returns whether there were any. */
  @CanIgnoreReturnValue
  public boolean makeRetriesDue() {
    return repository.write(
        unit -> {
          List<JobRow> due = new ArrayList<>();
          for (JobRow row : store.all(Set.of(JobState.SCHEDULED))) {
            if (row.attempts() > 0 && row.due() > unit.now() && madeDue.add(row.id())) {
              due.add(row.waiting(unit.now(), unit.now(), row.attempts(), row.notes()));
            }
          }
          unit.apply(due);
          return !due.isEmpty();
        });
  }

  /** Cancels every waiting job and hands it to the error handler. Returns how many there were. */
  @CanIgnoreReturnValue
  public int abandon(String why) {
    List<JobRow> rows =
        repository.write(
            unit -> {
              List<JobRow> waiting = store.allWaiting();
              unit.apply(waiting.stream().map(row -> row.cancelled(unit.now())).toList());
              return waiting;
            });
    QueueException reason = new QueueException(why);
    for (JobRow row : rows) {
      config.report(
          row.id(),
          repository.codec.decode(row.spec()),
          row.options(),
          row.attempts(),
          reason,
          JobFailure.Next.NOT_RUN);
    }
    return rows.size();
  }
}
