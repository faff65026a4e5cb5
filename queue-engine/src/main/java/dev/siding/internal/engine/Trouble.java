package dev.siding.internal.engine;

import com.google.common.collect.Sets;
import dev.siding.JobState;
import dev.siding.admin.ScheduleInfo;
import dev.siding.internal.Text;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Line;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Place;
import dev.siding.internal.store.SharedStore;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Says what is keeping jobs from running, and how to mend it. */
record Trouble(Engine engine, Catalog catalog) {
  private static final int SAMPLE = 300;

  Trouble(Engine engine) {
    this(engine, engine.look());
  }

  List<String> causes() {
    Catalog.Survey survey =
        catalog.survey(EnumSet.of(JobState.SCHEDULED, JobState.READY), Pauses.PREFIX);
    Set<String> waiting = new TreeSet<>();
    survey.heads().stream()
        .filter(head -> head.line().state() == JobState.READY || head.at() <= survey.now())
        .forEach(head -> waiting.add(head.line().queue()));
    List<String> causes = new ArrayList<>();
    for (String queue : Sets.intersection(waiting, Pauses.queuesIn(survey.keys()))) {
      causes.add("The queue \"" + queue + "\" is paused, and jobs wait in it. Resume it.");
    }
    if (engine.store instanceof SharedStore shared) {
      List<WorkerKey> living = WorkerKey.living(catalog);
      for (String queue : waiting) {
        if (living.stream().noneMatch(worker -> worker.serves(queue))) {
          causes.add(
              "No living worker serves the queue \""
                  + queue
                  + "\", and jobs wait in it. Start one, or check siding.workers and"
                  + " siding.queues.");
        }
      }
      if (living.isEmpty() && !shared.held().isEmpty()) {
        causes.add(
            "Jobs are held by workers that have fallen silent, and no living worker is there to"
                + " take them back. Start one.");
      }
      for (String type : unknownTypes(survey.heads())) {
        causes.add(
            "Workers lack the class "
                + type
                + ", so its jobs wait. Deploy it, or name its successor in siding.aliases.");
      }
      for (ScheduleInfo schedule : new Overview(engine, catalog).schedules()) {
        if (schedule.overdue()) {
          causes.add(
              "The schedule \""
                  + schedule.name()
                  + "\" has missed its tick, since no living worker declares it.");
        }
      }
      catalog.survey(Set.of(), WorkerKey.PREFIX).keys().stream()
          .filter(WorkerKey::isFormat1)
          .map(WorkerKey::of)
          .filter(worker -> !worker.hasExpired(survey.now()))
          .forEach(
              worker ->
                  causes.add(
                      "Worker %d (%s) runs an older Siding, which repeats the steps that jobs have finished. Stop it."
                          .formatted(worker.id(), Text.printable(worker.process()))));
      causes.addAll(shared.trouble());
    }
    return causes;
  }

  /** Such jobs come back within a minute, so they are near the front of the scheduled. */
  private Set<String> unknownTypes(List<Catalog.Head> heads) {
    List<Line> lines =
        heads.stream()
            .map(Catalog.Head::line)
            .filter(line -> line.state() == JobState.SCHEDULED)
            .toList();
    return lines.stream()
        .flatMap(
            line ->
                catalog.page(line, Place.FRONT, false, Math.max(5, SAMPLE / lines.size())).stream())
        .filter(row -> row.notes().has(Notes.Mark.UNKNOWN_TYPE))
        .map(row -> row.spec().type)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
