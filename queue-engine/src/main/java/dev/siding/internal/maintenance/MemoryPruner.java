package dev.siding.internal.maintenance;

import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.lifecycle.History;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.memory.MemoryStore;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Prunes the memory store by count, as each transaction ends, where {@link JobPruner} prunes a
 * shared one by age. Both keep what {@link Retention} says. Guarded by the store's lock.
 */
public final class MemoryPruner implements History {
  /** Of jobs in each state that has ended, of batches, and of stack traces. */
  private static final int KEPT = 1000;

  private static final int KEYS_PER_CLEANING = 100;

  private final MemoryStore store;
  private final OrphanKeyCleaner orphans;
  private final Map<JobState, Deque<JobRow>> latest = new EnumMap<>(JobState.class);
  private final Deque<JobRow> surplus = new ArrayDeque<>();

  /** Older jobs that others needed when they were last looked at. */
  private final Deque<JobRow> needed = new ArrayDeque<>();

  private final Set<String> traces = new LinkedHashSet<>();
  private int newKeys;

  public MemoryPruner(MemoryStore store) {
    this.store = store;
    this.orphans = new OrphanKeyCleaner(store);
    for (JobState state : JobState.values()) {
      latest.put(state, new ArrayDeque<>());
    }
  }

  @Override
  public void ended(JobRow row) {
    Deque<JobRow> rows = requireNonNull(latest.get(row.state()));
    rows.add(row);
    if (rows.size() > KEPT) {
      surplus.add(rows.remove());
    }
  }

  @Override
  public void keyOutlastsJobs() {
    newKeys++;
  }

  @Override
  public void beforeCommit(UnitOfWork unit) {
    for (; newKeys >= KEYS_PER_CLEANING; newKeys -= KEYS_PER_CLEANING) {
      Batches.pruneAllBut(unit, KEPT);
      OrphanKeyCleaner.clean(unit, orphans.nextPage());
    }
    if (!surplus.isEmpty()) {
      pruneJobs(unit);
    }
  }

  private void pruneJobs(UnitOfWork unit) {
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
        unit.coordinator().deleted(List.of(row));
        unit.followUp();
      }
    }
  }

  @Override
  public void tracesChanged(
      UnitOfWork unit, Set<String> written, List<ListEntry> begun, List<ListEntry> ceased) {
    traces.removeAll(written);
    traces.addAll(written);
    List<String> oldest = traces.stream().limit(Math.max(0, traces.size() - KEPT)).toList();
    oldest.forEach(traces::remove);
    unit.tx.deleteKeys(oldest);
  }
}
