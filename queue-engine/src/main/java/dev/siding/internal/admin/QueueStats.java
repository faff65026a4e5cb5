package dev.siding.internal.admin;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.siding.JobState;
import dev.siding.admin.Backlog;
import dev.siding.admin.QueueInfo;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** How many jobs each named queue has, and how long they have waited, read with bounded work. */
record QueueStats(StoreReader reader) {
  private static final int MOST_PRIORITIES = 20;

  // How many rows the list of queues may count in all, and the least for one count.
  private static final int MOST_COUNTED_FOR_LIST = 100_000;
  private static final int LEAST_CAP_FOR_LIST = 100;

  private static final int MOST_PARTITIONS = 1000;
  private static final int LEAST_CAP = 1000;

  // How many rows are read for their types: in all, and of one partition.
  private static final int MOST_SAMPLED = 2000;
  private static final int SMALLEST_SAMPLE = 10;
  private static final int LARGEST_SAMPLE = 500;

  List<QueueInfo> queues() {
    StoreReader.Snapshot snapshot =
        reader.snapshot(EnumSet.allOf(JobState.class), QueuePauses.PREFIX);
    Set<String> paused = QueuePauses.queuesIn(snapshot.keys());
    int share = MOST_COUNTED_FOR_LIST / Math.max(1, snapshot.heads().size());
    int cap = Math.max(1, share / LEAST_CAP_FOR_LIST) * LEAST_CAP_FOR_LIST;
    Map<String, Map<JobState, Long>> counts = new TreeMap<>();
    paused.forEach(queue -> counts.put(queue, new EnumMap<>(JobState.class)));
    List<QueuePartition> partitions =
        Lists.transform(snapshot.heads(), StoreReader.Head::partition);
    Iterator<Long> sizes = reader.count(partitions, cap).iterator();
    for (QueuePartition partition : partitions) {
      counts
          .computeIfAbsent(partition.queue(), queue -> new EnumMap<>(JobState.class))
          .put(partition.state(), sizes.next());
    }
    List<QueueInfo> queues = new ArrayList<>();
    counts.forEach(
        (queue, its) -> {
          Duration wait =
              its.containsKey(JobState.READY)
                  ? longestWait(queue, Cursor.FIRST, snapshot.now())
                  : Duration.ZERO;
          queues.add(new QueueInfo(queue, paused.contains(queue), Map.copyOf(its), cap, wait));
        });
    return queues;
  }

  Backlog backlog(int mostCounted, DispatcherHooks hooks) {
    StoreReader.Snapshot snapshot = reader.snapshot(Set.copyOf(Backlog.STATES), QueuePauses.PREFIX);
    List<QueuePartition> partitions =
        snapshot.heads().stream()
            .map(StoreReader.Head::partition)
            .sorted(Comparator.comparingInt(partition -> Backlog.STATES.indexOf(partition.state())))
            .limit(MOST_PARTITIONS)
            .toList();
    boolean capped = partitions.size() < snapshot.heads().size();
    int sample =
        Ints.constrainToRange(
            MOST_SAMPLED / Math.max(1, partitions.size()), SMALLEST_SAMPLE, LARGEST_SAMPLE);
    long allowance = mostCounted;
    long now = snapshot.now();
    List<Backlog.Group> groups = new ArrayList<>(hooks.countWithoutRows(sample));
    for (QueuePartition partition : partitions) {
      String queue = partition.queue();
      boolean ready = partition.state() == JobState.READY;
      List<JobRow> rows = reader.page(partition, Cursor.FIRST, false, sample);
      for (JobRow row : rows) {
        Duration wait = Micros.duration(ready ? Math.max(0, now - row.at()) : 0);
        groups.add(new Backlog.Group(queue, row.state(), Optional.of(row.spec().type), 1, wait));
      }
      if (rows.size() == sample) {
        int cap = (int) Math.max(LEAST_CAP, allowance);
        long count = reader.count(List.of(partition), cap).get(0);
        allowance -= count;
        capped |= count == cap;
        if (count > sample) {
          Duration wait =
              ready ? longestWait(queue, rows.get(sample - 1).cursor(), now) : Duration.ZERO;
          groups.add(
              new Backlog.Group(queue, partition.state(), Optional.empty(), count - sample, wait));
        }
      }
    }
    return new Backlog(groups, capped);
  }

  /** Of the ready jobs after a cursor. The oldest is the first of some priority. */
  private Duration longestWait(String queue, Cursor after, long now) {
    long oldest = now;
    Cursor from = after;
    for (int i = 0; i < MOST_PRIORITIES; i++) {
      List<JobRow> first = reader.page(new QueuePartition(JobState.READY, queue), from, false, 1);
      if (first.isEmpty()) {
        break;
      }
      oldest = Math.min(oldest, first.get(0).at());
      from = new Cursor(first.get(0).rank(), Long.MAX_VALUE, Long.MAX_VALUE);
    }
    return Micros.duration(now - oldest);
  }
}
