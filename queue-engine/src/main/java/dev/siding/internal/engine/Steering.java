package dev.siding.internal.engine;

import dev.siding.JobState;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** The changes that people make to a job. */
record Steering(Engine engine) {
  boolean cancel(long id) {
    Optional<Row> was =
        change(
            id,
            row -> !row.state().hasEnded() && !row.notes().has(Notes.Mark.COMMITTED),
            (ledger, row) -> {
              if (row.isWaiting()) {
                cancelWaiting(ledger, row);
              } else {
                // It keeps its claim until its thread returns.
                ledger.apply(List.of(row.noting(row.notes().with(Notes.Mark.CANCELLING, true))));
                ledger.tx.announceChange();
              }
            });
    if (was.isPresent() && !was.get().isWaiting()) {
      engine.driver.stopCancelled(was.get());
    }
    return was.isPresent();
  }

  private static void cancelWaiting(Ledger ledger, Row row) {
    ledger.apply(List.of(row.ended(JobState.CANCELLED, ledger.now, row.attempts(), row.notes())));
  }

  boolean retry(long id) {
    return change(
            id,
            row ->
                row.state() == JobState.DEAD
                    || row.state() == JobState.CANCELLED
                    || row.state() == JobState.SCHEDULED,
            (ledger, row) -> {
              engine.driver.checkRunnable();
              ledger.apply(
                  List.of(
                      row.waiting(
                          ledger.now,
                          ledger.now,
                          row.isWaiting() ? row.attempts() : 0,
                          row.notes())));
            })
        .isPresent();
  }

  boolean delete(long id) {
    return change(
            id,
            row -> row.state() != JobState.RUNNING,
            (ledger, row) -> {
              if (row.isWaiting()) {
                cancelWaiting(ledger, row);
              }
              ledger.delete(List.of(row));
            })
        .isPresent();
  }

  /** Returns the row as it was, if it was one that the change applies to. */
  private Optional<Row> change(long id, Predicate<Row> applies, BiConsumer<Ledger, Row> change) {
    return engine.write(
        ledger -> {
          Optional<Row> row = ledger.lock(id).filter(applies);
          row.ifPresent(found -> change.accept(ledger, found));
          return row;
        });
  }
}
