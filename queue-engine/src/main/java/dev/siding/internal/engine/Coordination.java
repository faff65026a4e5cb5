package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows up changes to jobs that depend on each other, in the transaction that made them: one
 * job's end may free a slot, release its dependents and finish its batch, and each of those may do
 * the same.
 *
 * <p>It works in rounds, so that a round costs a few bulk operations however many jobs are in it.
 */
final class Coordination {
  final Worksheet sheet;
  final Gates gates;
  final Batches batches;
  final Dependencies dependencies;

  private final Ledger ledger;
  private Set<Long> pending = new LinkedHashSet<>();

  Coordination(Ledger ledger) {
    this.ledger = ledger;
    sheet = new Worksheet(ledger);
    gates = new Gates(ledger, sheet);
    batches = new Batches(ledger, this);
    dependencies = new Dependencies(ledger, this);
  }

  /** A row that has just been written in a new state. */
  void changed(Row row) {
    sheet.know(row);
    pending.add(row.id());
  }

  /** A row whose new state, or first, is yet to be written. */
  void change(Row row) {
    sheet.put(row);
    pending.add(row.id());
  }

  /** Lets a job go on that waited for other jobs. */
  void release(Row row) {
    Notes notes = row.notes().with(Mark.NEEDS_JOBS, false);
    change(row.waiting(Math.max(row.due(), ledger.now), ledger.now, row.attempts(), notes));
  }

  void cancel(Row row) {
    change(row.cancelled(ledger.now));
  }

  void run() {
    do {
      Set<Long> round = pending;
      pending = new LinkedHashSet<>();
      List<Row> rows = round.stream().map(id -> requireNonNull(sheet.get(id))).toList();
      lockKeysOf(rows);
      List<Row> ended = rows.stream().filter(row -> row.state().hasEnded()).toList();
      List<Row> arrivals = rows.stream().filter(row -> row.notes().has(Mark.UNATTACHED)).toList();
      batches.join(arrivals);
      dependencies.attach(arrivals);
      Uniques.release(ledger, ended);
      dependencies.ended(ended);
      batches.ended(ended);
      gates.follow(
          round.stream()
              .filter(id -> !pending.contains(id))
              .map(id -> requireNonNull(sheet.get(id)))
              .toList());
    } while (!pending.isEmpty());
    gates.flush();
    batches.flush();
    sheet.flush();
  }

  private void lockKeysOf(List<Row> rows) {
    Set<String> gateNames = gates.notYetLocked(rows);
    Set<String> batchNames = batches.notYetLocked(rows);
    if (!gateNames.isEmpty() || !batchNames.isEmpty()) {
      Map<String, Key> keys = ledger.lockKeys(Sets.union(gateNames, batchNames));
      gates.locked(gateNames, keys);
      batches.locked(batchNames, keys);
    }
  }
}
