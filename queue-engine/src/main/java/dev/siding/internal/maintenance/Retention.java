package dev.siding.internal.maintenance;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.RowLock;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Which ended jobs must outlast the usual history. */
final class Retention {
  private Retention() {}

  /**
   * A job is kept for those that run after it, until they have succeeded or are gone: for its
   * result, or so that it can be retried. A dead one is also kept for its batch's callback.
   */
  static List<JobRow> unneeded(UnitOfWork unit, List<JobRow> ended) {
    List<Long> parents =
        ended.stream()
            .filter(row -> row.notes().has(Mark.AWAITED) && row.state() != JobState.CANCELLED)
            .map(JobRow::id)
            .toList();
    Set<String> awaited = withChildren(unit, parents);
    return ended.stream()
        .filter(row -> !awaited.contains(Dependencies.childrenOf(row.id()).name()))
        .filter(row -> row.state() != JobState.DEAD || !Batches.awaitsRetryOf(unit, row))
        .toList();
  }

  /**
   * Also drops the entry of a child that was removed by hand, which would keep its parent for ever.
   */
  private static Set<String> withChildren(UnitOfWork unit, List<Long> parents) {
    if (parents.isEmpty()) {
      return Set.of();
    }
    // A new child locks its parent, but need not change it.
    List<ListEntry> lists =
        Lists.transform(
            unit.tx.rows(parents, RowLock.WAIT), row -> Dependencies.childrenOf(row.id()));
    List<ListEntry> firsts =
        unit.entries(lists, 1).values().stream().flatMap(List::stream).toList();
    Set<Long> stored = unit.idsWhere(Lists.transform(firsts, ListEntry::id), any -> true);
    unit.tx.removeEntries(firsts.stream().filter(entry -> !stored.contains(entry.id())).toList());
    return firsts.stream().map(ListEntry::name).collect(Collectors.toSet());
  }
}
