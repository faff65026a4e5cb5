package dev.siding.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.memory.MemoryLine.Node;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory store's rows, by id and by line. Of ended rows it keeps only the latest. */
final class MemoryRows {
  private static final int ENDED_KEPT = 1000;

  /** All rows in one state. */
  static final class Shelf {
    final Map<String, MemoryLine> lines = new HashMap<>();
    private final Deque<Row> arrivals = new ArrayDeque<>();

    /** Counts rows that are no longer kept, too. */
    long total;
  }

  private final NodesById byId = new NodesById();
  private final Map<JobState, Shelf> shelves = new EnumMap<>(JobState.class);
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

  void delete(Node node, Row last) {
    last.spec().last = last;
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
    } else if (row.state().hasEnded()) {
      shelf.arrivals.add(row);
      if (shelf.arrivals.size() > ENDED_KEPT) {
        evict(shelf, shelf.arrivals.remove());
      }
    }
  }

  private void evict(Shelf shelf, Row oldest) {
    Node node = byId.get(oldest.id());
    if (node != null
        && node.row.state() == oldest.state()
        && node.row.at() == oldest.at()
        && !isNeeded(node.row)) {
      delete(node, oldest);
      shelf.total++;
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

  /** A dead job that others wait for must stay, so that it can be retried. */
  private static boolean isNeeded(Row row) {
    return row.state() == JobState.DEAD && row.notes().has(Notes.Mark.AWAITED);
  }
}
