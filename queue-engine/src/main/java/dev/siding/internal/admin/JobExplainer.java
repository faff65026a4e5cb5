package dev.siding.internal.admin;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.siding.JobInfo;
import dev.siding.JobState;
import dev.siding.internal.coordination.batches.BatchCounts;
import dev.siding.internal.coordination.dependencies.Cascade;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.dependencies.Parents;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.coordination.limits.Limiter;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Suspicion;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.WorkerKey;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.support.Text;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/** Says in a sentence why a job is not running. */
record JobExplainer(StoreReader reader, boolean shared, long now, Set<String> pausedQueues) {
  private static final int MOST_COUNTED = 100;
  private static final int MOST_NAMED = 5;
  private static final int MOST_READ = 30;

  static String explain(JobRepository repository, JobRow row) {
    StoreReader.Snapshot snapshot = repository.reader().snapshot(Set.of(), QueuePauses.PREFIX);
    return new JobExplainer(
            repository.reader(),
            repository.policy.shared(),
            snapshot.now(),
            QueuePauses.queuesIn(snapshot.keys()))
        .sentence(row);
  }

  private String sentence(JobRow row) {
    boolean paused = pausedQueues.contains(row.queue());
    String queue = "the queue \"" + row.queue() + "\"";

    String reason =
        switch (row.state()) {
          case SCHEDULED ->
              blocked(row).orElseGet(() -> scheduled(row))
                  + (paused ? ", and " + queue + " is paused" : "");
          case BLOCKED -> blocked(row).orElse("is about to be looked at by a worker");
          case READY ->
              paused
                  ? "is ready, but " + queue + " is paused; resume it"
                  : shared
                          && WorkerKey.living(reader).stream()
                              .noneMatch(worker -> worker.serves(row.queue()))
                      ? "is ready, but no living worker serves "
                          + queue
                          + "; start one, or check siding.workers and siding.queues"
                      : "is ready, and waits for a free worker " + position(row) + " " + queue;
          case RUNNING -> running(row);
          case SUCCEEDED -> "has succeeded";
          case DEAD -> "is dead, since " + lastFailure(row) + "; retry it to run it again";
          case CANCELLED -> "was cancelled" + retryBarredBy(row).orElse("; retry it to run it");
        };
    return "Job " + row.id() + " " + reason + "." + (shared ? Suspicion.explain(reader, row) : "");
  }

  private String running(JobRow row) {
    if (shared && WorkerKey.living(reader).stream().noneMatch(any -> any.id() == row.worker())) {
      return "is held by a worker that has fallen silent, until a living one takes it back";
    }
    return row.notes().has(Notes.Mark.CANCELLING)
        ? "was cancelled, and is still running until its thread returns"
        : "is running, on attempt " + (row.attempts() + 1);
  }

  private String scheduled(JobRow row) {
    String when = row.due() > now ? "in " + Text.duration(Micros.duration(row.due() - now)) : "now";
    if (row.notes().has(Notes.Mark.UNKNOWN_TYPE)) {
      return "waits for a worker that has the class "
          + Text.printable(row.spec().type)
          + ", and is offered again "
          + when
          + "; deploy the class, or name its successor in siding.aliases";
    }
    return row.attempts() > 0
        ? "waits for a retry, due " + when + "; " + lastFailure(row)
        : "is scheduled, and due " + when;
  }

  private static String lastFailure(JobRow row) {
    if (row.notes().lastError().isEmpty()) {
      return "an attempt failed";
    }
    JobInfo.FailedAttempt last = row.notes().lastError().orElseThrow();
    return "attempt "
        + last.attempt()
        + " failed with "
        + last.type()
        + (last.message().isEmpty() ? "" : " (" + Text.printable(last.message()) + ")");
  }

  private String position(JobRow row) {
    int ahead =
        reader
            .page(new QueuePartition(JobState.READY, row.queue()), row.cursor(), true, MOST_COUNTED)
            .size();
    return ahead == 0
        ? "at the front of"
        : "behind "
            + (ahead == MOST_COUNTED ? "at least " : "")
            + ahead
            + (ahead == 1 ? " job in" : " jobs in");
  }

  /** Empty if it waits for nothing but its time, or a worker's first look. */
  private Optional<String> blocked(JobRow row) {
    if (row.notes().has(Notes.Mark.NEEDS_JOBS)) {
      return Optional.of(row.notes().has(Notes.Mark.CALLBACK) ? batch(row) : parents(row));
    }
    List<Limit> limits = Limit.of(row.options());
    if (row.due() > now || limits.isEmpty()) {
      return Optional.empty();
    }
    Map<String, KeyRecord> keys =
        Maps.uniqueIndex(
            reader.findKeys(limits.stream().map(Limit::key).toList()), KeyRecord::name);
    return limits.stream()
        .map(limit -> new Limiter(limit.key(), keys.get(limit.key())))
        .filter(limiter -> !limiter.holders.contains(row.id()))
        .sorted(Comparator.comparing(limiter -> limiter.limit, Limit.NARROWEST_FIRST))
        .flatMap(limiter -> limited(limiter, row).stream())
        .findFirst();
  }

  private Optional<String> limited(Limiter limiter, JobRow row) {
    if (limiter.available(now) > 0) {
      return reader.entries(ListEntry.start(limiter.name), 1).stream()
          .filter(first -> first.id() != row.id())
          .findFirst()
          .map(first -> "waits for " + limiter.title() + ", behind job " + first.id());
    }
    OptionalLong permit = limiter.nextPermit();
    if (permit.isPresent()) {
      return Optional.of(
          "waits for %s, which allows %d in %s; the next permit comes in %s"
              .formatted(
                  limiter.title(),
                  limiter.limit.limit(),
                  Text.duration(Micros.duration(limiter.limit.perMicros())),
                  Text.duration(Micros.duration(permit.getAsLong() - now))));
    }
    return Optional.of(
        "waits for "
            + limiter.title()
            + ", which is "
            + (limiter.limit.isOrdered() ? "" : "full at " + limiter.limit.limit() + ", ")
            + "held by "
            + jobs(limiter.holders));
  }

  private String parents(JobRow row) {
    List<Long> needed =
        reader.entries(Dependencies.needsOf(row.id()), MOST_NAMED + 1).stream()
            .map(ListEntry::id)
            .toList();
    List<Long> dead =
        needed.stream().filter(id -> stateOf(id).equals(Optional.of(JobState.DEAD))).toList();
    for (long id : needed) {
      JobState state = stateOf(id).orElse(null);
      if (state == JobState.SUCCEEDED
          || !reader.findKeys(List.of(Cascade.cancelKey(id))).isEmpty()) {
        return "runs after job "
            + id
            + ", which has ended, and whose dependents are being moved on";
      }
      if (state == null) {
        return "waits for job " + id + ", which the store no longer has; cancel or delete this one";
      }
    }
    return dead.isEmpty()
        ? "waits for " + jobs(needed) + " to succeed"
        : "waits for the dead " + jobs(dead) + "; retry that to go on";
  }

  /** Which of the jobs that a cancelled one runs after keeps it from being retried. */
  private Optional<String> retryBarredBy(JobRow cancelled) {
    if (!reader.findKeys(List.of(Cascade.cancelKey(cancelled.id()))).isEmpty()) {
      return Optional.of(", and can be retried once all its dependents have been");
    }
    for (ListEntry need : reader.entries(Dependencies.needsOf(cancelled.id()), MOST_READ)) {
      Optional<JobState> state = stateOf(need.id());
      if (Parents.barsRetry(state)) {
        return Optional.of(
            state.isEmpty()
                ? ", and cannot be retried: it runs after job "
                    + need.id()
                    + ", which was deleted or pruned before it succeeded"
                : ", and runs after job "
                    + need.id()
                    + ", which was cancelled too; retry that first");
      }
    }
    return Optional.empty();
  }

  private Optional<JobState> stateOf(long id) {
    return reader
        .find(id)
        .map(JobRow::state)
        .or(
            () ->
                Optional.ofNullable(Tombstones.read(reader::findKeys, List.of(id)).get(id))
                    .filter(JobState.SUCCEEDED::equals));
  }

  private String batch(JobRow row) {
    String id = row.options().batch().orElseThrow();
    return "waits for batch "
        + id
        + reader.findKeys(List.of(BatchCounts.PREFIX + id)).stream()
            .map(key -> BatchCounts.of(key).progress())
            .map(
                progress ->
                    ", of whose %d jobs %d have not ended and %d are dead"
                        .formatted(progress.total(), progress.pending(), progress.dead()))
            .collect(Collectors.joining());
  }

  private static String jobs(Collection<Long> ids) {
    return (ids.size() == 1 ? "job " : "jobs ")
        + Joiner.on(", ").join(Iterables.limit(ids, MOST_NAMED))
        + (ids.size() > MOST_NAMED ? " and more" : "");
  }
}
