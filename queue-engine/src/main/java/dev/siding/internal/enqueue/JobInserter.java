package dev.siding.internal.enqueue;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.coordination.batches.BatchCounts;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.support.Parent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Stores pushed jobs. Those with keys, parents or a batch are coordinated at once if the
 * transaction is Siding's own and short. Otherwise it locks nothing that a worker needs, and leaves
 * some of them scheduled for now: falling due has a worker coordinate them after the commit.
 */
public final class JobInserter {

  private final UnitOfWork unit;
  private final boolean inCallersTransaction;
  private final Map<String, BatchCounts> newBatches = new LinkedHashMap<>();
  private final List<ListEntry> entries = new ArrayList<>();

  /** For each limiter, the limit of the last job in this push that will have it looked at. */
  private final Map<String, Limit> lastLimits = new HashMap<>();

  /** Parents that have succeeded and are gone. */
  private Set<Long> pruned = Set.of();

  public JobInserter(UnitOfWork unit, boolean inCallersTransaction) {
    this.unit = unit;
    this.inCallersTransaction = inCallersTransaction;
  }

  /** Whatever refuses the push comes before its first write, since memory has no rollback. */
  public void insert(List<NewJob> newJobs) {

    List<JobRow> plain = new ArrayList<>(newJobs.size());
    List<NewJob> others = new ArrayList<>(0);
    for (NewJob newJob : newJobs) {
      if (newJob.spec().coordinated) {
        others.add(newJob);
      } else {
        plain.add(firstRow(newJob));
      }
    }
    if (others.isEmpty()) {
      unit.insert(plain);
      return;
    }
    boolean later =
        inCallersTransaction || others.size() > unit.repository.policy.mostCoordinatedAtOnce();
    checkParents(others, newJobs);
    others.stream()
        .filter(newJob -> newJob.role == NewJob.Role.BATCH)
        .forEach(
            batch ->
                newBatches.put(Long.toString(batch.id()), new BatchCounts(batch.id(), unit.now())));
    keepBatchesOpen(others.stream().filter(newJob -> newJob.role != NewJob.Role.BATCH).toList());
    takeUniqueKeys(others);
    unit.tx.putKeys(newBatches.keySet().stream().map(Batches::openKey).toList());
    if (!later) {
      lockLimitsAhead(others);
    }
    Map<Long, Long> standIns = new HashMap<>();
    List<JobRow> rows = new ArrayList<>();
    for (NewJob newJob : others) {
      JobRow original = newJob.duplicateOf;
      if (original != null) {
        standIns.put(newJob.id(), original.id());
      } else if (newJob.role != NewJob.Role.BATCH) {
        JobRow row = marked(newJob, standIns);
        (needsNoCoordination(row) ? plain : rows).add(later ? leftForWorker(row) : row);
      }
    }
    unit.tx.addEntries(entries);
    if (later) {
      plain.addAll(rows);
    }
    unit.insert(plain);
    Coordination coordination = Coordination.of(unit);
    newBatches.values().forEach(coordination.batches::created);
    if (!later) {
      rows.forEach(coordination.cache::changeState);
    }
  }

  /** Not with a batch, whose key must be locked together with those of the limits. */
  private void lockLimitsAhead(List<NewJob> jobs) {
    if (unit.repository.policy.shared()
        && unit.hasLockedNoKey()
        && jobs.size() <= Coordinator.MOST_LOCKED_AHEAD
        && jobs.stream().allMatch(job -> job.spec().options.batch().isEmpty())) {
      // Their times are not known yet, and play no part.
      List<JobRow> limited =
          jobs.stream()
              .filter(job -> job.duplicateOf == null && !Limit.of(job.spec().options).isEmpty())
              .map(job -> job.row(0, 0))
              .toList();
      if (!limited.isEmpty()) {
        unit.coordinator().lockAhead(limited, List.of());
      }
    }
  }

  private JobRow firstRow(NewJob newJob) {
    return unit.repository.policy.runsAtOnce()
        ? JobRow.fresh(newJob.id(), newJob.spec(), unit.now(), unit.now())
        : newJob.row(unit.now(), unit.repository.wallOffset());
  }

  private static boolean needsNoCoordination(JobRow row) {
    return !row.notes().has(Mark.UNATTACHED) && Limit.of(row.options()).isEmpty();
  }

  /**
   * Refuses a job whose parent has no row, unless it was named by its handle and is known to have
   * succeeded.
   */
  private void checkParents(List<NewJob> children, List<NewJob> all) {
    Set<Long> parents = new HashSet<>();
    for (NewJob child : children) {
      parents.addAll(Dependencies.parentsOf(child.spec().options));
    }
    if (parents.isEmpty()) {
      return;
    }
    all.stream().filter(NewJob::isJob).forEach(newJob -> parents.remove(newJob.id()));
    Set<Long> absent = absent(parents);
    if (!absent.isEmpty() && unit.repository.policy.hasJobsWithoutRows()) {
      unit.repository.readerOfAll();
      absent = absent(parents);
    }
    pruned = absent;
    Set<Long> succeeded = Tombstones.succeeded(unit, absent);
    for (NewJob child : children) {
      for (String id : child.spec().options.afterIds()) {
        long parent = Ids.parse(id).orElseThrow();
        if (absent.contains(parent)
            && Parent.byHandle(child.spec().options, id)
                .filter(known -> known.succeeded || succeeded.contains(parent))
                .isEmpty()) {
          throw new PushException(
              "There is no job "
                  + parent
                  + " to wait for. It was pruned, deleted or lost, or is in another transaction"
                  + " that has not committed.");
        }
      }
    }
  }

  /**
   * Gives each job its unique or coalescing key, or marks it as a duplicate of the one that has it.
   */
  private void takeUniqueKeys(List<NewJob> jobs) {
    Map<String, NewJob> firsts = new TreeMap<>();
    for (NewJob job : jobs) {
      Optional<String> name = UniqueKeys.nameAtPush(job.spec().options);
      if (name.isPresent() && !job.staysDuplicate) {
        job.duplicateOf = null;
        firsts.putIfAbsent(name.get(), job);
      }
    }
    if (firsts.isEmpty()) {
      return;
    }
    Map<String, JobRow> holders =
        UniqueKeys.take(unit, Maps.transformValues(firsts, NewJob::id), inCallersTransaction);
    for (NewJob job : jobs) {
      String name = UniqueKeys.nameAtPush(job.spec().options).orElse(null);
      if (name != null && !job.staysDuplicate) {
        NewJob first = requireNonNull(firsts.get(name));
        job.duplicateOf =
            holders.containsKey(name)
                ? holders.get(name)
                : first.id() == job.id()
                    ? null
                    : first.row(unit.now(), unit.repository.wallOffset());
      }
    }
  }

  private Set<Long> absent(Set<Long> ids) {
    return Sets.difference(ids, unit.idsWhere(ids, any -> true));
  }

  /** Keeps the batches that these jobs join from ending before this transaction does. */
  private void keepBatchesOpen(List<NewJob> newJobs) {
    Set<String> joined = new TreeSet<>();
    newJobs.forEach(
        newJob ->
            newJob
                .spec()
                .options
                .batch()
                .filter(id -> !newBatches.containsKey(id))
                .ifPresent(joined::add));
    for (String batch : joined) {
      KeyRecord open = Batches.openKey(batch);
      if (unit.tx.insertKeysIfAbsent(List.of(open)).isEmpty()) {
        unit.tx.deleteKeys(List.of(open.name()));
        throw new PushException(
            "The batch "
                + batch
                + " has ended, or never was, so no job can join it. Add jobs from one of its"
                + " running members.");
      }
    }
  }

  private JobRow marked(NewJob newJob, Map<Long, Long> standIns) {
    JobRow row = firstRow(newJob);
    Notes notes = row.notes();
    for (long parent : Dependencies.parentsOf(row.options())) {
      if (!pruned.contains(parent)) {
        entries.add(Dependencies.need(row.id(), standIns.getOrDefault(parent, parent)));
        notes = notes.with(Mark.UNATTACHED, true);
      }
    }
    BatchCounts batch = row.options().batch().map(newBatches::get).orElse(null);
    if (batch != null && newJob.role != NewJob.Role.JOB) {
      batch.onSuccess = newJob.role == NewJob.Role.ON_SUCCESS ? row.id() : batch.onSuccess;
      batch.onEnd = newJob.role == NewJob.Role.ON_END ? row.id() : batch.onEnd;
      return row.noting(notes.with(Mark.CALLBACK, true).with(Mark.NEEDS_JOBS, true))
          .movedTo(JobState.BLOCKED, row.due())
          .withVersion(0);
    }
    if (batch != null) {
      batch.total++;
    } else if (row.options().batch().isPresent()) {
      entries.add(Batches.joining(row));
      notes = notes.with(Mark.UNATTACHED, true).with(Mark.JOINING, true);
    }
    return row.noting(notes).withVersion(0);
  }

  /**
   * Its wait list entries are written now, so that a job pushed after the commit cannot overtake
   * it.
   */
  private JobRow leftForWorker(JobRow row) {
    if (needsNoCoordination(row) || row.notes().has(Mark.CALLBACK)) {
      return row;
    }
    List<Limit> limits = Limit.of(row.options());
    boolean arrived = !row.notes().has(Mark.UNATTACHED) && row.due() <= unit.now();
    limits.stream().filter(Limit::isOrdered).forEach(limit -> entries.add(limit.entryOf(row)));
    if (arrived) {
      Limit first = Collections.min(limits, Limit.NARROWEST_FIRST);
      if (!first.isOrdered()) {
        entries.add(first.entryOf(row));
      }
      if (first.equals(lastLimits.put(first.key(), first))) {
        return row.movedTo(JobState.BLOCKED, row.due()).withVersion(0);
      }
    }
    return row.movedTo(
            JobState.SCHEDULED, row.notes().has(Mark.UNATTACHED) ? unit.now() : row.due())
        .withVersion(0);
  }
}
