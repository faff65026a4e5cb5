package dev.siding.internal.engine;

import dev.siding.JobState;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import java.util.List;
import java.util.Set;

/** Which ended jobs must outlast the usual history. */
final class Retention {
  private Retention() {}

  /**
   * A job is kept for those that run after it, until they have succeeded or are gone: for its
   * result, or so that it can be retried. A dead one is also kept for its batch's callback.
   */
  static List<Row> unneeded(Ledger ledger, List<Row> ended) {
    Set<String> awaited =
        ledger.listsWithLinks(
            ended.stream()
                .filter(row -> row.notes().has(Mark.AWAITED) && row.state() != JobState.CANCELLED)
                .map(row -> Dependencies.childrenOf(row.id()).name())
                .toList());
    return ended.stream()
        .filter(row -> !awaited.contains(Dependencies.childrenOf(row.id()).name()))
        .filter(row -> row.state() != JobState.DEAD || !Batches.awaitsRetryOf(ledger, row))
        .toList();
  }
}
