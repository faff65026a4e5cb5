package dev.siding.internal.engine;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Store;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The changes that people make to jobs. Each returns those that it applied to, as they were. */
record Steering(Engine engine, Predicate<Row> only) {
  Steering(Engine engine) {
    this(engine, row -> true);
  }

  List<Row> cancel(Collection<Long> ids) {
    List<Row> were =
        engine.writeAndFinish(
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
    engine.pending.finish(
        engine.store.catalog().findKeys(ids.stream().map(PendingWork::cancelOf).toList()));
    return engine.keyWaits.retrying(engine.runner.storeTimeout, false, () -> retryOnce(ids));
  }

  private List<Row> retryOnce(Collection<Long> ids) {
    return engine.writeAndFinish(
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
          rows = withoutHalfCancelled(ledger, rows);
          Parents parents = new Parents(ledger, rows);
          List<Row> free = new ArrayList<>();
          // Parents first, since a job cannot be retried while one of its own is cancelled.
          for (Row row :
              rows.stream()
                  .sorted(Comparator.comparingLong(Row::pushed).thenComparingLong(Row::id))
                  .toList()) {
            if (row.isWaiting()
                || !row.spec().coordinated
                || (parents.allow(row)
                    && !ledger.coordination().batches.isEarly(row)
                    && retakesKey(ledger, row))) {
              free.add(row);
              parents.retried(row);
            }
          }
          ledger.apply(free.stream().map(row -> retried(ledger, row, parents.of(row))).toList());
          return free;
        });
  }

  /** To retry a job before all its dependents are cancelled would run some and not the others. */
  private static List<Row> withoutHalfCancelled(Ledger ledger, List<Row> rows) {
    List<String> names =
        rows.stream()
            .filter(row -> row.notes().has(Mark.AWAITED))
            .map(row -> PendingWork.cancelOf(row.id()))
            .toList();
    Set<String> pending = Set.copyOf(Lists.transform(ledger.tx.peekKeys(names), Key::name));
    return rows.stream().filter(row -> !pending.contains(PendingWork.cancelOf(row.id()))).toList();
  }

  private static boolean retakesKey(Ledger ledger, Row row) {
    return row.options().unique().isEmpty()
        || Uniques.take(
                ledger, Map.of(Uniques.nameOf(row.options()).orElseThrow(), row.id()), false)
            .isEmpty();
  }

  /**
   * A job that is due already keeps its place. One that had ended counts as pending in its batch
   * again, and waits again for its parents.
   */
  private static Row retried(Ledger ledger, Row row, Set<Long> parents) {
    if (row.isWaiting()) {
      return row.waiting(Math.min(row.due(), ledger.now), ledger.now, row.attempts(), row.notes());
    }
    Notes notes = row.notes();
    if (row.spec().coordinated) {
      ledger.coordination().batches.revoke(row, false);
      ledger.tx.link(parents.stream().map(parent -> Dependencies.need(row.id(), parent)).toList());
      notes = notes.with(Mark.NEEDS_JOBS, false).with(Mark.UNATTACHED, !parents.isEmpty());
    }
    return row.waiting(ledger.now, ledger.now, 0, notes);
  }

  List<Row> delete(Collection<Long> ids) {
    return engine.writeAndFinish(
        ledger -> {
          List<Row> rows = locked(ledger, ids, row -> row.state() != JobState.RUNNING);
          ledger.apply(
              rows.stream().filter(Row::isWaiting).map(row -> row.cancelled(ledger.now)).toList());
          rows.stream()
              .filter(row -> row.state() == JobState.DEAD && row.spec().coordinated)
              .forEach(row -> ledger.coordination().batches.revoke(row, true));
          ledger.followUp();
          ledger.delete(rows);
          return rows;
        });
  }

  private List<Row> locked(Ledger ledger, Collection<Long> ids, Predicate<Row> applies) {
    // Workers lock rows in any order, so to wait for one while holding others could deadlock.
    List<Row> rows = ids.size() == 1 ? ledger.tx.lock(ids) : new Worksheet(ledger).loadAll(ids);
    // A claim passes over a locked job, and must hear that it is free again.
    rows.stream()
        .filter(row -> row.state() == JobState.READY)
        .map(Row::queue)
        .distinct()
        .forEach(queue -> ledger.tx.announce(queue, Store.NOW));
    return rows.stream().filter(only).filter(applies).toList();
  }
}
