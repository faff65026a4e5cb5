package dev.siding.internal.engine;

import dev.siding.JobState;
import dev.siding.admin.QueueInfo;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** How many jobs each named queue has, and how long they have waited. */
record Depths(Catalog catalog) {
  private static final int MOST_PRIORITIES = 20;

  /** How many rows all of the queues' counts may read together, and the least that one may. */
  private static final int MOST_COUNTED = 100_000;

  private static final int LEAST_CAP = 100;

  List<QueueInfo> queues() {
    Catalog.Survey survey = catalog.survey(EnumSet.allOf(JobState.class), Pauses.PREFIX);
    Set<String> paused = Pauses.queuesIn(survey.keys());
    int cap =
        Math.max(
            LEAST_CAP, MOST_COUNTED / Math.max(1, survey.heads().size()) / LEAST_CAP * LEAST_CAP);
    Map<String, Map<JobState, Long>> counts = new TreeMap<>();
    paused.forEach(queue -> counts.put(queue, new EnumMap<>(JobState.class)));
    for (Catalog.Head head : survey.heads()) {
      counts
          .computeIfAbsent(head.line().queue(), queue -> new EnumMap<>(JobState.class))
          .put(head.line().state(), catalog.count(head.line(), cap));
    }
    List<QueueInfo> queues = new ArrayList<>();
    counts.forEach(
        (queue, its) -> {
          long oldest =
              its.containsKey(JobState.READY)
                  ? oldestDue(queue, Place.FRONT, survey.now())
                  : survey.now();
          queues.add(
              new QueueInfo(
                  queue,
                  paused.contains(queue),
                  Map.copyOf(its),
                  cap,
                  Micros.duration(survey.now() - oldest)));
        });
    return queues;
  }

  /** Of the ready jobs behind a place. The oldest is the first of some priority. */
  long oldestDue(String queue, Place behind, long now) {
    long oldest = now;
    Place from = behind;
    for (int i = 0; i < MOST_PRIORITIES; i++) {
      List<Row> first = catalog.page(new Line(JobState.READY, queue), from, false, 1);
      if (first.isEmpty()) {
        break;
      }
      oldest = Math.min(oldest, first.get(0).at());
      from = new Place(first.get(0).rank(), Long.MAX_VALUE, Long.MAX_VALUE);
    }
    return oldest;
  }
}
