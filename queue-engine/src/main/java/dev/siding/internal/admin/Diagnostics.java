package dev.siding.internal.admin;

import com.google.common.collect.Sets;
import dev.siding.JobState;
import dev.siding.admin.ScheduleInfo;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Text;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Says what is keeping jobs from running, and how to mend it. */
record Diagnostics(JobRepository repository, StoreReader reader) {
  private static final int SAMPLE = 300;

  Diagnostics(JobRepository repository) {
    this(repository, repository.readerOfAll());
  }

  List<String> causes() {
    StoreReader.Snapshot snapshot =
        reader.snapshot(EnumSet.of(JobState.SCHEDULED, JobState.READY), QueuePauses.PREFIX);
    Set<String> waiting = new TreeSet<>();
    snapshot.heads().stream()
        .filter(head -> head.partition().state() == JobState.READY || head.at() <= snapshot.now())
        .forEach(head -> waiting.add(head.partition().queue()));
    List<String> causes = new ArrayList<>();
    for (String queue : Sets.intersection(waiting, QueuePauses.queuesIn(snapshot.keys()))) {
      causes.add("The queue \"" + queue + "\" is paused, and jobs wait in it. Resume it.");
    }
    if (repository.policy.shared()) {
      StoreReader.Snapshot leases = reader.snapshot(Set.of(), WorkerKey.PREFIX);
      List<WorkerKey> living = WorkerKey.living(leases);
      for (String queue : waiting) {
        if (living.stream().noneMatch(worker -> worker.serves(queue))) {
          causes.add(
              "No living worker serves the queue \""
                  + queue
                  + "\", and jobs wait in it. Start one, or check siding.workers and"
                  + " siding.queues.");
        }
      }
      if (living.isEmpty()
          && !reader.snapshot(Set.of(JobState.RUNNING), QueuePauses.PREFIX).heads().isEmpty()) {
        causes.add(
            "Jobs are held by workers that have fallen silent, and no living worker is there to"
                + " take them back. Start one.");
      }
      for (String type : unknownTypes(snapshot.heads())) {
        causes.add(
            "Workers lack the class "
                + type
                + ", so its jobs wait. Deploy it, or name its successor in siding.aliases.");
      }
      for (ScheduleInfo schedule : new Overview(repository, reader).schedules()) {
        if (schedule.overdue()) {
          causes.add(
              "The schedule \""
                  + schedule.name()
                  + "\" has missed its tick, since no living worker declares it.");
        }
      }
      leases.keys().stream()
          .filter(WorkerKey::isFormat1)
          .map(WorkerKey::of)
          .filter(worker -> !worker.hasExpired(snapshot.now()))
          .forEach(
              worker ->
                  causes.add(
                      "Worker %d (%s) runs an older Siding, which repeats the steps that jobs have finished. Stop it."
                          .formatted(worker.id(), Text.printable(worker.process()))));
      causes.addAll(repository.store.trouble());
    }
    return causes;
  }

  /** Such jobs come back within a minute, so they are among the first of the scheduled. */
  private Set<String> unknownTypes(List<StoreReader.Head> heads) {
    List<QueuePartition> partitions =
        heads.stream()
            .map(StoreReader.Head::partition)
            .filter(partition -> partition.state() == JobState.SCHEDULED)
            .toList();
    return partitions.stream()
        .flatMap(
            partition ->
                reader
                    .page(partition, Cursor.FIRST, false, Math.max(5, SAMPLE / partitions.size()))
                    .stream())
        .filter(row -> row.notes().has(Notes.Mark.UNKNOWN_TYPE))
        .map(row -> row.spec().type)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
