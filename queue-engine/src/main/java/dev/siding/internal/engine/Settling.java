package dev.siding.internal.engine;

import com.google.common.collect.Maps;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes what came of claims. */
record Settling(Ledger ledger, Store store) {
  /** Writes without reading. Only a row that changed while it ran is read, and decided again. */
  void settle(List<Claim> ended) {
    List<Row> changed = new ArrayList<>(ended.size());
    for (Claim claim : ended) {
      changed.add(after(claim.row, claim.outcome()));
    }
    List<Long> stale = ledger.apply(changed);
    if (stale.isEmpty()) {
      return;
    }
    Map<Long, Row> current = Maps.uniqueIndex(ledger.tx.lock(Set.copyOf(stale)), Row::id);
    List<Row> again = new ArrayList<>();
    for (Claim claim : ended) {
      Row row = current.get(claim.row.id());
      if (row != null && row.isHeldAs(claim.row)) {
        again.add(after(row, claim.outcome()));
      }
    }
    ledger.apply(again);
  }

  /** The row that a running one becomes. */
  private Row after(Row row, Outcome outcome) {
    long now = ledger.now;
    boolean used = !(outcome instanceof Outcome.Snoozed || outcome instanceof Outcome.HandedBack);
    int attempts = row.attempts() + (used ? 1 : 0);
    Notes notes = row.notes();
    if (notes.cancelling() || outcome instanceof Outcome.Cancelled) {
      return row.ended(JobState.CANCELLED, now, attempts, notes.withCancelling(false));
    }
    if (outcome instanceof Outcome.Failed failed) {
      JobInfo.FailedAttempt error = failed.error();
      notes =
          notes.withError(
              new JobInfo.FailedAttempt(
                  attempts,
                  Micros.instant(now + store.wallOffset()),
                  error.type(),
                  error.message(),
                  error.stackTrace()));
      Duration retryIn = failed.retryIn();
      return retryIn == null
          ? row.ended(JobState.DEAD, now, attempts, notes)
          : row.again(retryIn, now, attempts, notes);
    }
    if (outcome instanceof Outcome.Snoozed snoozed) {
      return row.again(snoozed.delay(), now, attempts, notes);
    }
    return used
        ? row.ended(JobState.SUCCEEDED, now, attempts, notes)
        : row.waiting(row.due(), now, attempts, notes);
  }
}
