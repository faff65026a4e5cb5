package dev.siding.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.memory.MemoryLine.Node;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.Row;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory store's rows, by id and by line. */
final class MemoryRows {

  /** All rows in one state. */
  static final class Shelf {
    final Map<String, MemoryLine> lines = new HashMap<>();

    /** Counts rows that are no longer kept, too. */
    long total;
  }

  private final NodesById byId = new NodesById();
  private final Map<JobState, Shelf> shelves = new EnumMap<>(JobState.class);
  final MemoryRecords records = new MemoryRecords();
  long waiting;

  MemoryRows() {
    for (JobState state : JobState.values()) {
      shelves.put(state, new Shelf());
    }
  }

  Shelf shelf(JobState state) {
    return requireNonNull(shelves.get(state));
  }

  @Nullable MemoryLine line(JobState state, String queue) {
    return shelf(state).lines.get(queue);
  }

  @Nullable Node node(long id) {
    return byId.get(id);
  }

  void insert(Row row) {
    Node node = new Node(row);
    byId.add(row.id(), node);
    seat(node);
  }

  void replace(Node node, Row row) {
    unseat(node);
    node.row = row;
    seat(node);
  }

  void delete(Node node) {
    Row last = node.row;
    List<JobRecord> its = records.remove(last.id());
    if (!its.isEmpty()) {
      last.spec().lastRecords = its;
    }
    last.spec().remember(last);
    unseat(node);
    byId.remove(last.id());
  }

  private void seat(Node node) {
    Row row = node.row;
    Shelf shelf = shelf(row.state());
    shelf.lines.computeIfAbsent(row.queue(), queue -> new MemoryLine()).add(node);
    shelf.total++;
    if (row.isWaiting()) {
      waiting++;
    }
  }

  private void unseat(Node node) {
    Row row = node.row;
    Shelf shelf = shelf(row.state());
    MemoryLine line = requireNonNull(node.line);
    line.remove(node);
    // A few empty lines stay, or a quiet queue would make new ones for every job.
    if (line.size == 0 && shelf.lines.size() > 16) {
      shelf.lines.remove(row.queue());
    }
    shelf.total--;
    if (row.isWaiting()) {
      waiting--;
    }
  }
}
