package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.siding.Job;
import dev.siding.QueueException;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.Transaction;
import java.sql.Connection;
import java.util.List;

/** An attempt at a job that has a row, and so can write to it as it runs. */
final class ClaimedAttempt extends Attempt {
  private final Engine engine;
  private final Claim claim;
  private boolean exactlyOnce;

  ClaimedAttempt(Engine engine, Claim claim, Job job) {
    super(engine.runner, claim.row.id(), job, claim.row.options(), claim.row.attempts() + 1);
    this.engine = engine;
    this.claim = claim;
  }

  /**
   * Only marks the row. Whoever ends the claim sees the mark, so the job keeps its claim until its
   * thread returns, and its transaction locks nothing but its own row.
   */
  @Override
  public void succeedWithin(Connection transaction) {
    requireNonNull(transaction, "transaction");
    if (!engine.driver.acceptsTransactions()) {
      super.succeedWithin(transaction);
    }
    exactlyOnce = true;
    if (engine.store instanceof SharedStore shared) {
      claim.usedTransaction = true;
      shared.within(transaction, this::mark);
    }
  }

  private Row mark(Transaction tx) {
    Row row =
        tx.lock(List.of(rowId())).stream()
            .filter(found -> found.isHeldAs(claim.row) && !found.notes().has(Notes.Mark.CANCELLING))
            .findFirst()
            .orElseThrow(this::noLongerHeld);
    if (!tx.apply(List.of(row.noting(row.notes().with(Notes.Mark.COMMITTED, true)))).isEmpty()) {
      throw noLongerHeld();
    }
    return row;
  }

  private QueueException noLongerHeld() {
    return new QueueException(
        "Job "
            + id()
            + " was cancelled, or given to another worker after this one fell silent. Roll the"
            + " transaction back.");
  }

  @Override
  public boolean isExactlyOnce() {
    return exactlyOnce;
  }

  @Override
  boolean hasCommitted() {
    try {
      return claim.usedTransaction
          && engine
              .store
              .catalog()
              .find(rowId())
              .filter(row -> row.isHeldAs(claim.row) && row.notes().has(Notes.Mark.COMMITTED))
              .isPresent();
    } catch (StoreException e) {
      // The mark still wins when the outcome is written.
      return false;
    }
  }
}
