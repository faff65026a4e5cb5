package dev.siding.internal.store.memory;

import static java.util.Objects.requireNonNull;

import dev.siding.JobState;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.memory.MemoryPartition.Node;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The memory store's rows, by id and by partition. */
final class MemoryRows {

  /** All rows in one state. */
  static final class ByState {
    final Map<String, MemoryPartition> partitions = new HashMap<>();

    /** Counts rows that are no longer kept, too. */
    long total;
  }

  private final NodesById byId = new NodesById();
  private final Map<JobState, ByState> byState = new EnumMap<>(JobState.class);
  final MemoryRecords records = new MemoryRecords();
  long waiting;

  MemoryRows() {
    for (JobState state : JobState.values()) {
      byState.put(state, new ByState());
    }
  }

  ByState inState(JobState state) {
    return requireNonNull(byState.get(state));
  }

  @Nullable MemoryPartition partition(JobState state, String queue) {
    return inState(state).partitions.get(queue);
  }

  @Nullable Node node(long id) {
    return byId.get(id);
  }

  void insert(JobRow row) {
    Node node = new Node(row);
    byId.add(row.id(), node);
    add(node);
  }

  void replace(Node node, JobRow row) {
    remove(node);
    node.row = row;
    add(node);
  }

  void delete(Node node) {
    JobRow last = node.row;
    List<JobRecord> its = records.remove(last.id());
    if (!its.isEmpty()) {
      last.spec().lastRecords = its;
    }
    last.spec().remember(last);
    remove(node);
    byId.remove(last.id());
  }

  private void add(Node node) {
    JobRow row = node.row;
    ByState rows = inState(row.state());
    rows.partitions.computeIfAbsent(row.queue(), queue -> new MemoryPartition()).add(node);
    rows.total++;
    if (row.isWaiting()) {
      waiting++;
    }
  }

  private void remove(Node node) {
    JobRow row = node.row;
    ByState rows = inState(row.state());
    MemoryPartition partition = requireNonNull(node.partition);
    partition.remove(node);
    // A few empty partitions stay, or a quiet queue would make new ones for every job.
    if (partition.size == 0 && rows.partitions.size() > 16) {
      rows.partitions.remove(row.queue());
    }
    rows.total--;
    if (row.isWaiting()) {
      waiting--;
    }
  }
}
