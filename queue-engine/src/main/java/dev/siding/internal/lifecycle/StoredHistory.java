package dev.siding.internal.lifecycle;

import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import java.util.List;
import java.util.Set;

/** Writes what a shared store needs for any process to prune it later. */
public final class StoredHistory implements History {
  @Override
  public void deleted(UnitOfWork unit, List<JobRow> rows) {
    Tombstones.leave(unit, rows);
    unit.tx.removeEntries(
        rows.stream()
            .flatMap(
                row -> Traces.usedBy(row.notes()).stream().map(hash -> Traces.use(hash, row.id())))
            .toList());
  }

  @Override
  public void tracesChanged(
      UnitOfWork unit, Set<String> written, List<ListEntry> begun, List<ListEntry> ceased) {
    unit.tx.addEntries(begun);
    unit.tx.removeEntries(ceased);
  }
}
