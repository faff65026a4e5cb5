package dev.siding.internal.engine;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobFailure;
import dev.siding.JobState;
import dev.siding.QueueException;
import dev.siding.internal.memory.MemoryStore;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What becomes of waiting jobs when a queue that keeps them only in memory closes. */
public final class Leftovers {
  private final Engine engine;
  private final MemoryStore store;
  private final Set<Long> hurried = new HashSet<>();

  public Leftovers(Engine engine, MemoryStore store) {
    this.engine = engine;
    this.store = store;
  }

  /** Makes each job that waits for a retry due now, once. Returns whether there were any. */
  @CanIgnoreReturnValue
  public boolean hurryRetries() {
    return engine.write(
        ledger -> {
          List<Row> due = new ArrayList<>();
          for (Row row : store.all(Set.of(JobState.SCHEDULED))) {
            if (row.attempts() > 0 && row.due() > ledger.now && hurried.add(row.id())) {
              due.add(row.waiting(ledger.now, ledger.now, row.attempts(), row.notes()));
            }
          }
          ledger.apply(due);
          return !due.isEmpty();
        });
  }

  /** Cancels every waiting job and hands it to the error handler. Returns how many there were. */
  @CanIgnoreReturnValue
  public int abandon(String why) {
    List<Row> rows =
        engine.write(
            ledger -> {
              List<Row> waiting = store.allWaiting();
              ledger.apply(waiting.stream().map(row -> row.cancelled(ledger.now)).toList());
              return waiting;
            });
    QueueException reason = new QueueException(why);
    for (Row row : rows) {
      engine.runner.failures.report(
          new JobFailure(
              Long.toString(row.id()),
              engine.decode(row.spec()),
              reason,
              row.attempts(),
              JobFailure.Next.NOT_RUN,
              Optional.empty(),
              row.options()));
    }
    return rows.size();
  }
}
