package dev.siding.internal.coordination.dependencies;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.siding.JobState;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.RowLock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The parents that cancelled jobs would wait for, if they were retried. */
public final class Parents {
  private final SetMultimap<Long, Long> byChild = LinkedHashMultimap.create();
  private final Map<Long, JobState> states = new HashMap<>();

  public Parents(UnitOfWork unit, List<JobRow> rows) {
    List<JobRow> children =
        rows.stream()
            .filter(
                row ->
                    row.state() == JobState.CANCELLED
                        && row.claim() == 0
                        && !row.options().afterIds().isEmpty())
            .toList();
    if (children.isEmpty()) {
      return;
    }
    Map<String, List<ListEntry>> needsByList = Dependencies.needsOf(unit, children);
    Set<ListEntry> needs = ImmutableSet.copyOf(Iterables.concat(needsByList.values()));
    for (JobRow child : children) {
      // Format 1 removed a cancelled job's list entries, so its options are read as well.
      byChild.putAll(child.id(), Dependencies.parentsOf(child.options()));
      needsByList
          .getOrDefault(Dependencies.needsOf(child.id()).name(), List.of())
          .forEach(need -> byChild.put(child.id(), need.id()));
    }
    Set<Long> gone = new HashSet<>(byChild.values());
    unit.tx.rows(List.copyOf(gone), RowLock.NONE).forEach(row -> states.put(row.id(), row.state()));
    gone.removeAll(states.keySet());
    Map<Long, JobState> ends = Tombstones.read(unit.tx::findKeys, gone);
    byChild
        .entries()
        .removeIf(
            edge -> {
              JobState end = ends.get(edge.getValue());
              return gone.contains(edge.getValue())
                  && (end == null
                      ? !needs.contains(Dependencies.need(edge.getKey(), edge.getValue()))
                      : end == JobState.SUCCEEDED);
            });
  }

  public Set<Long> of(JobRow child) {
    return byChild.get(child.id());
  }

  /** Whether none of the job's parents is cancelled or gone. */
  public boolean allow(JobRow child) {
    return of(child).stream()
        .noneMatch(parent -> barsRetry(Optional.ofNullable(states.get(parent))));
  }

  /** Whether a parent in this state, or gone before it succeeded, keeps its child cancelled. */
  public static boolean barsRetry(Optional<JobState> parent) {
    return parent.orElse(JobState.CANCELLED) == JobState.CANCELLED;
  }

  public void retried(JobRow row) {
    states.put(row.id(), JobState.READY);
  }
}
