package dev.siding.internal.engine;

import com.google.common.primitives.Ints;
import dev.siding.JobState;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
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
  public record Group(Line line, @Nullable String type, long jobs, long waitedMicros) {}

  static Census of(Engine engine) {
    Catalog catalog = engine.store.catalog();
    Catalog.Survey survey = catalog.survey(Set.copyOf(STATES), Pauses.PREFIX);
    List<Line> lines =
        survey.heads().stream()
            .map(Catalog.Head::line)
            .sorted(Comparator.comparingInt(line -> STATES.indexOf(line.state())))
            .limit(MOST_LINES)
            .toList();
    boolean capped = lines.size() < survey.heads().size();
    int front =
        Ints.constrainToRange(MOST_READ / Math.max(1, lines.size()), SHORTEST_FRONT, LONGEST_FRONT);
    // Memory knows the length of a line without reading it.
    long allowance = engine.store instanceof SharedStore ? MOST_COUNTED : Integer.MAX_VALUE;
    long now = survey.now();
    List<Group> groups = new ArrayList<>(engine.driver.countOutside(front));
    for (Line line : lines) {
      boolean ready = line.state() == JobState.READY;
      List<Row> rows = catalog.page(line, Place.FRONT, false, front);
      for (Row row : rows) {
        groups.add(new Group(line, row.spec().type, 1, ready ? Math.max(0, now - row.at()) : 0));
      }
      if (rows.size() == front) {
        int cap = (int) Math.max(LEAST_CAP, allowance);
        long count = catalog.count(line, cap);
        allowance -= count;
        capped |= count == cap;
        if (count > front) {
          Place last = rows.get(front - 1).place();
          long oldest = ready ? new Depths(catalog).oldestDue(line.queue(), last, now) : now;
          groups.add(new Group(line, null, count - front, now - oldest));
        }
      }
    }
    return new Census(groups, capped);
  }
}
