package dev.siding.internal.admin;

import dev.siding.JobState;
import dev.siding.admin.QueueInfo;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** How many jobs each named queue has, and how long they have waited. */
record Depths(StoreReader reader) {
  private static final int MOST_PRIORITIES = 20;

  /** How many rows all of the queues' counts may read together, and the least that one may. */
  private static final int MOST_COUNTED = 100_000;

  private static final int LEAST_CAP = 100;

  List<QueueInfo> queues() {
    StoreReader.Snapshot snapshot =
        reader.snapshot(EnumSet.allOf(JobState.class), QueuePauses.PREFIX);
    Set<String> paused = QueuePauses.queuesIn(snapshot.keys());
    int cap =
        Math.max(
            LEAST_CAP, MOST_COUNTED / Math.max(1, snapshot.heads().size()) / LEAST_CAP * LEAST_CAP);
    Map<String, Map<JobState, Long>> counts = new TreeMap<>();
    paused.forEach(queue -> counts.put(queue, new EnumMap<>(JobState.class)));
    for (StoreReader.Head head : snapshot.heads()) {
      counts
          .computeIfAbsent(head.partition().queue(), queue -> new EnumMap<>(JobState.class))
          .put(head.partition().state(), reader.count(head.partition(), cap));
    }
    List<QueueInfo> queues = new ArrayList<>();
    counts.forEach(
        (queue, its) -> {
          long oldest =
              its.containsKey(JobState.READY)
                  ? oldestDue(queue, Cursor.FIRST, snapshot.now())
                  : snapshot.now();
          queues.add(
              new QueueInfo(
                  queue,
                  paused.contains(queue),
                  Map.copyOf(its),
                  cap,
                  Micros.duration(snapshot.now() - oldest)));
        });
    return queues;
  }

  /** Of the ready jobs behind a place. The oldest is the first of some priority. */
  long oldestDue(String queue, Cursor behind, long now) {
    long oldest = now;
    Cursor from = behind;
    for (int i = 0; i < MOST_PRIORITIES; i++) {
      List<JobRow> first = reader.page(new QueuePartition(JobState.READY, queue), from, false, 1);
      if (first.isEmpty()) {
        break;
      }
      oldest = Math.min(oldest, first.get(0).at());
      from = new Cursor(first.get(0).rank(), Long.MAX_VALUE, Long.MAX_VALUE);
    }
    return oldest;
  }
}
