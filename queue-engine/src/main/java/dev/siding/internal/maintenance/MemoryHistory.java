package dev.siding.internal.maintenance;

import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.memory.MemoryStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Keeps the latest ended jobs in memory, and removes the rest. Guarded by the store's lock. */
public final class MemoryHistory {
  private static final int KEPT = 1000;

  private final MemoryStore store;
  private final Map<JobState, Deque<JobRow>> latest = new EnumMap<>(JobState.class);
  private final Deque<JobRow> surplus = new ArrayDeque<>();

  /** Older jobs that others needed when they were last looked at. */
  private final Deque<JobRow> needed = new ArrayDeque<>();

  private final Set<String> traces = new LinkedHashSet<>();

  public MemoryHistory(MemoryStore store) {
    this.store = store;
    for (JobState state : JobState.values()) {
      latest.put(state, new ArrayDeque<>());
    }
  }

  public void ended(JobRow row) {
    Deque<JobRow> rows = requireNonNull(latest.get(row.state()));
    rows.add(row);
    if (rows.size() > KEPT) {
      surplus.add(rows.remove());
    }
  }

  /** Called when a transaction's work is done, so that no row is taken from under it. */
  public void prune(UnitOfWork unit) {
    // Two for each that may join them, so that they cannot pile up.
    for (int looks = Math.min(needed.size(), 2 * surplus.size()); looks > 0; looks--) {
      surplus.add(needed.remove());
    }
    for (JobRow old = surplus.poll(); old != null; old = surplus.poll()) {
      JobRow row = store.row(old.id());
      if (row == null || row.state() != old.state() || row.at() != old.at()) {
        continue;
      }
      if (!row.isCoordinated()) {
        store.evict(row);
      } else if (Retention.unneeded(unit, List.of(row)).isEmpty()) {
        needed.add(row);
      } else {
        store.evict(row);
        unit.coordination().dependencies.removed(List.of(row));
        unit.followUp();
      }
    }
  }

  public void tracesWritten(UnitOfWork unit, Set<String> names) {
    traces.removeAll(names);
    traces.addAll(names);
    List<String> oldest = traces.stream().limit(Math.max(0, traces.size() - KEPT)).toList();
    oldest.forEach(traces::remove);
    unit.tx.deleteKeys(oldest);
  }
}
