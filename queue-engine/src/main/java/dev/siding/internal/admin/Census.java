package dev.siding.internal.admin;

import com.google.common.primitives.Ints;
import dev.siding.JobState;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.SharedStore;
import dev.siding.internal.store.StoreReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a store holds, read with bounded work. No store indexes by type, so only the jobs at the
 * front of each line have theirs told.
 *
 * @param capped whether there are more jobs than were counted
 */
public record Census(List<Group> groups, boolean capped) {
  /** The states that are counted, in the order in which they get their share of the work. */
  public static final List<JobState> STATES =
      List.of(
          JobState.RUNNING, JobState.READY, JobState.BLOCKED, JobState.SCHEDULED, JobState.DEAD);

  private static final int MOST_LINES = 1000;
  private static final int MOST_READ = 2000;
  private static final int SHORTEST_FRONT = 10;
  private static final int LONGEST_FRONT = 500;
  private static final int MOST_COUNTED = 1_000_000;
  private static final int LEAST_CAP = 1000;

  /**
   * Some jobs of one line.
   *
   * @param type null for all that stand behind the front
   * @param waitedMicros how long the oldest of them has been due, if they are ready
   */
  public record Group(
      QueuePartition partition, @Nullable String type, long jobs, long waitedMicros) {}

  static Census of(Engine engine) {
    StoreReader reader = engine.store.reader();
    StoreReader.Snapshot snapshot = reader.snapshot(Set.copyOf(STATES), QueuePauses.PREFIX);
    List<QueuePartition> lines =
        snapshot.heads().stream()
            .map(StoreReader.Head::partition)
            .sorted(Comparator.comparingInt(partition -> STATES.indexOf(partition.state())))
            .limit(MOST_LINES)
            .toList();
    boolean capped = lines.size() < snapshot.heads().size();
    int front =
        Ints.constrainToRange(MOST_READ / Math.max(1, lines.size()), SHORTEST_FRONT, LONGEST_FRONT);
    // Memory knows the length of a line without reading it.
    long allowance = engine.store instanceof SharedStore ? MOST_COUNTED : Integer.MAX_VALUE;
    long now = snapshot.now();
    List<Group> groups = new ArrayList<>(engine.hooks.countOutside(front));
    for (QueuePartition partition : lines) {
      boolean ready = partition.state() == JobState.READY;
      List<JobRow> rows = reader.page(partition, Cursor.FIRST, false, front);
      for (JobRow row : rows) {
        groups.add(
            new Group(partition, row.spec().type, 1, ready ? Math.max(0, now - row.at()) : 0));
      }
      if (rows.size() == front) {
        int cap = (int) Math.max(LEAST_CAP, allowance);
        long count = reader.count(partition, cap);
        allowance -= count;
        capped |= count == cap;
        if (count > front) {
          Cursor last = rows.get(front - 1).cursor();
          long oldest = ready ? new Depths(reader).oldestDue(partition.queue(), last, now) : now;
          groups.add(new Group(partition, null, count - front, now - oldest));
        }
      }
    }
    return new Census(groups, capped);
  }
}
