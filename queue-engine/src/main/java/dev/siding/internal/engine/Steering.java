package dev.siding.internal.engine;

import dev.siding.JobState;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The changes that people make to jobs. Each returns those that it applied to, as they were. */
record Steering(Engine engine, Set<JobState> only) {
  Steering(Engine engine) {
    this(engine, EnumSet.allOf(JobState.class));
  }

  List<Row> cancel(Collection<Long> ids) {
    List<Row> were =
        engine.write(
            ledger -> {
              List<Row> rows =
                  locked(
                      ledger,
                      ids,
                      row -> !row.state().hasEnded() && !row.notes().has(Mark.COMMITTED));
              // One that runs keeps its claim until its thread returns.
              ledger.apply(
                  rows.stream()
                      .map(
                          row ->
                              row.isWaiting()
                                  ? row.cancelled(ledger.now)
                                  : row.noting(row.notes().with(Mark.CANCELLING, true)))
                      .toList());
              if (!rows.stream().allMatch(Row::isWaiting)) {
                ledger.tx.announceChange();
              }
              return rows;
            });
    were.stream().filter(row -> !row.isWaiting()).forEach(engine.driver::stopCancelled);
    return were;
  }

  List<Row> retry(Collection<Long> ids) {
    return engine.keyWaits.retrying(() -> retryOnce(ids));
  }

  private List<Row> retryOnce(Collection<Long> ids) {
    return engine.write(
        ledger -> {
          List<Row> rows =
              locked(
                  ledger,
                  ids,
                  row ->
                      row.state() == JobState.DEAD
                          || row.state() == JobState.CANCELLED
                          || row.state() == JobState.SCHEDULED);
          if (!rows.isEmpty()) {
            engine.driver.checkRunnable();
          }
          List<Row> free =
              rows.stream()
                  .filter(
                      row ->
                          row.isWaiting()
                              || !row.spec().coordinated
                              || (!ledger.coordination().batches.isEarly(row)
                                  && retakesKey(ledger, row)))
                  .toList();
          ledger.apply(
              free.stream()
                  .map(
                      row ->
                          row.waiting(
                              ledger.now,
                              ledger.now,
                              row.isWaiting() ? row.attempts() : 0,
                              revived(ledger, row)))
                  .toList());
          return free;
        });
  }

  private static boolean retakesKey(Ledger ledger, Row row) {
    return row.options().unique().isEmpty()
        || Uniques.take(
                ledger, Map.of(Uniques.nameOf(row.options()).orElseThrow(), row.id()), false)
            .isEmpty();
  }

  /** A job that had ended counts as pending in its batch again, and waits again for its parents. */
  private static Notes revived(Ledger ledger, Row row) {
    if (row.isWaiting() || !row.spec().coordinated) {
      return row.notes();
    }
    ledger.coordination().batches.revoke(row, false);
    List<Long> parents = row.claim() == 0 ? Dependencies.parentsOf(row.options()) : List.of();
    ledger.tx.link(parents.stream().map(parent -> Dependencies.need(row.id(), parent)).toList());
    return row.notes().with(Mark.NEEDS_JOBS, false).with(Mark.UNATTACHED, !parents.isEmpty());
  }

  List<Row> delete(Collection<Long> ids) {
    return engine.write(
        ledger -> {
          List<Row> rows = locked(ledger, ids, row -> row.state() != JobState.RUNNING);
          ledger.apply(
              rows.stream().filter(Row::isWaiting).map(row -> row.cancelled(ledger.now)).toList());
          List<Row> dead =
              rows.stream()
                  .filter(row -> row.state() == JobState.DEAD && row.isCoordinated())
                  .toList();
          if (!dead.isEmpty()) {
            dead.forEach(row -> ledger.coordination().batches.revoke(row, true));
            ledger.coordination().dependencies.passOn(dead);
          }
          ledger.followUp();
          ledger.delete(rows);
          return rows;
        });
  }

  private List<Row> locked(Ledger ledger, Collection<Long> ids, Predicate<Row> applies) {
    // Workers lock rows in any order, so to wait for one while holding others could deadlock.
    return (ids.size() == 1 ? ledger.tx.lock(ids) : new Worksheet(ledger).loadAll(ids))
        .stream().filter(row -> only.contains(row.state())).filter(applies).toList();
  }
}
