package dev.siding.internal.migration;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.JobState;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.RowLock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Restores the list entries that format 1 removed once a parent had succeeded or a child was
 * cancelled. {@link Dependencies} says what they are now for. Doing it again changes nothing.
 */
final class DependencyMigration {
  record Edge(long child, long parent) {}

  private DependencyMigration() {}

  static Stream<Edge> edgesOf(JobRow child) {
    return child.state() == JobState.SUCCEEDED
        ? Stream.empty()
        : child.options().afterIds().stream()
            .flatMap(id -> Ids.parse(id).stream())
            .map(parent -> new Edge(child.id(), parent));
  }

  static void restore(UnitOfWork unit, List<Edge> edges) {
    Set<Long> ids = new HashSet<>();
    edges.forEach(edge -> Collections.addAll(ids, edge.child(), edge.parent()));
    Map<Long, JobRow> rows = Maps.uniqueIndex(unit.tx.rows(ids, RowLock.WAIT), JobRow::id);
    Map<Long, JobState> ends =
        Tombstones.read(unit.tx::findKeys, Sets.difference(ids, rows.keySet()));
    Map<Long, JobRow> marked = new HashMap<>();
    List<ListEntry> added = new ArrayList<>();
    List<ListEntry> met = new ArrayList<>();
    for (Edge edge : edges) {
      JobRow child = rows.get(edge.child());
      JobRow parent = rows.get(edge.parent());
      if (child == null || child.state() == JobState.SUCCEEDED) {
        continue;
      }
      // In format 1, a job that succeeded left no tombstone.
      JobState state =
          parent != null ? parent.state() : ends.getOrDefault(edge.parent(), JobState.SUCCEEDED);
      boolean needed =
          state != JobState.SUCCEEDED && child.state() == JobState.CANCELLED && child.claim() == 0;
      if (needed) {
        added.add(Dependencies.need(child.id(), edge.parent()));
      }
      if (parent == null && state == JobState.SUCCEEDED) {
        met.add(Dependencies.need(child.id(), edge.parent()));
      }
      if (parent != null && (needed || state == JobState.SUCCEEDED)) {
        added.add(Dependencies.awaitedBy(parent.id(), child.id()));
        if (!parent.notes().has(Mark.AWAITED)) {
          marked.put(parent.id(), parent);
        }
      }
    }
    unit.tx.addEntries(added);
    unit.tx.removeEntries(met);
    // A row that is written with its errors still in it would lose their stack traces.
    unit.write(
        marked.values().stream()
            .map(row -> Migration.convert(unit, row, row.notes().with(Mark.AWAITED, true)))
            .toList());
  }
}
