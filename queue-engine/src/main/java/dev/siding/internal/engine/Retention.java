package dev.siding.internal.engine;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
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
  static List<Row> unneeded(Ledger ledger, List<Row> ended) {
    List<Long> parents =
        ended.stream()
            .filter(row -> row.notes().has(Mark.AWAITED) && row.state() != JobState.CANCELLED)
            .map(Row::id)
            .toList();
    Set<String> awaited = withChildren(ledger, parents);
    return ended.stream()
        .filter(row -> !awaited.contains(Dependencies.childrenOf(row.id()).name()))
        .filter(row -> row.state() != JobState.DEAD || !Batches.awaitsRetryOf(ledger, row))
        .toList();
  }

  /**
   * Also drops a link to a child that was removed by hand, which would keep its parent for ever.
   */
  private static Set<String> withChildren(Ledger ledger, List<Long> parents) {
    if (parents.isEmpty()) {
      return Set.of();
    }
    // A new child locks its parent, but need not change it.
    List<Link> lists =
        Lists.transform(ledger.tx.lock(parents), row -> Dependencies.childrenOf(row.id()));
    List<Link> firsts = ledger.tx.links(Maps.toMap(lists, any -> 1));
    Set<Long> stored = ledger.idsWhere(Lists.transform(firsts, Link::id), any -> true);
    ledger.tx.unlink(firsts.stream().filter(link -> !stored.contains(link.id())).toList());
    return firsts.stream().map(Link::name).collect(Collectors.toSet());
  }
}
