package dev.siding.internal.admin;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.coordination.PendingWork;
import dev.siding.internal.coordination.dependencies.Cascade;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.dependencies.Parents;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.RowLock;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The changes that people make to jobs. Each returns those that it applied to, as they were. */
record JobCommands(
    JobRepository repository,
    PendingWork pendingWork,
    DispatcherHooks hooks,
    Duration keyTimeout,
    Predicate<JobRow> only) {

  /** The same commands, passing over jobs that fail the test. */
  JobCommands where(Predicate<JobRow> test) {
    return new JobCommands(repository, pendingWork, hooks, keyTimeout, test);
  }

  List<JobRow> cancel(Collection<Long> ids) {
    List<JobRow> were =
        pendingWork.writeAndFinish(
            unit -> {
              List<JobRow> rows =
                  locked(
                      unit,
                      ids,
                      row -> !row.state().hasEnded() && !row.notes().has(Mark.COMMITTED));
              // One that runs keeps its claim until its thread returns.
              unit.apply(
                  rows.stream()
                      .map(
                          row ->
                              row.isWaiting()
                                  ? row.cancelled(unit.now())
                                  : row.noting(row.notes().with(Mark.CANCELLING, true)))
                      .toList());
              if (!rows.stream().allMatch(JobRow::isWaiting)) {
                unit.announceChange();
              }
              return rows;
            });
    were.stream().filter(row -> !row.isWaiting()).forEach(hooks::stopCancelled);
    return were;
  }

  List<JobRow> retry(Collection<Long> ids) {
    pendingWork.finish(repository.reader().findKeys(ids.stream().map(Cascade::cancelKey).toList()));
    return repository.keyWaits.retrying(keyTimeout, false, () -> retryOnce(ids));
  }

  private List<JobRow> retryOnce(Collection<Long> ids) {
    return pendingWork.writeAndFinish(
        unit -> {
          List<JobRow> rows =
              locked(
                  unit,
                  ids,
                  row ->
                      row.state() == JobState.DEAD
                          || row.state() == JobState.CANCELLED
                          || row.state() == JobState.SCHEDULED);
          if (!rows.isEmpty()) {
            hooks.checkRunnable();
          }
          rows = withoutHalfCancelled(unit, rows);
          Parents parents = new Parents(unit, rows);
          List<JobRow> free = new ArrayList<>();
          // Parents first, since a job cannot be retried while one of its own is cancelled.
          for (JobRow row :
              rows.stream()
                  .sorted(Comparator.comparingLong(JobRow::pushed).thenComparingLong(JobRow::id))
                  .toList()) {
            if (row.isWaiting()
                || !row.spec().coordinated
                || (parents.allow(row)
                    && !Coordination.of(unit).batches.isEarly(row)
                    && retakesKey(unit, row))) {
              free.add(row);
              parents.retried(row);
            }
          }
          unit.apply(free.stream().map(row -> retried(unit, row, parents.of(row))).toList());
          return free;
        });
  }

  /** To retry a job before all its dependents are cancelled would run some and not the others. */
  private static List<JobRow> withoutHalfCancelled(UnitOfWork unit, List<JobRow> rows) {
    List<String> names =
        rows.stream()
            .filter(row -> row.notes().has(Mark.AWAITED))
            .map(row -> Cascade.cancelKey(row.id()))
            .toList();
    Set<String> pending = Set.copyOf(Lists.transform(unit.tx.findKeys(names), KeyRecord::name));
    return rows.stream().filter(row -> !pending.contains(Cascade.cancelKey(row.id()))).toList();
  }

  private static boolean retakesKey(UnitOfWork unit, JobRow row) {
    return row.options().unique().isEmpty()
        || UniqueKeys.take(
                unit, Map.of(UniqueKeys.nameOf(row.options()).orElseThrow(), row.id()), false)
            .isEmpty();
  }

  /**
   * A job that is due already keeps its position. One that had ended counts as pending in its batch
   * again, and waits again for its parents.
   */
  private static JobRow retried(UnitOfWork unit, JobRow row, Set<Long> parents) {
    if (row.isWaiting()) {
      return row.waiting(Math.min(row.due(), unit.now()), unit.now(), row.attempts(), row.notes());
    }
    Notes notes = row.notes();
    if (row.spec().coordinated) {
      Coordination.of(unit).batches.revoke(row, false);
      unit.tx.addEntries(
          parents.stream().map(parent -> Dependencies.need(row.id(), parent)).toList());
      notes = notes.with(Mark.NEEDS_JOBS, false).with(Mark.UNATTACHED, !parents.isEmpty());
    }
    return row.waiting(unit.now(), unit.now(), 0, notes);
  }

  List<JobRow> delete(Collection<Long> ids) {
    return pendingWork.writeAndFinish(
        unit -> {
          List<JobRow> rows = locked(unit, ids, row -> row.state() != JobState.RUNNING);
          unit.apply(
              rows.stream()
                  .filter(JobRow::isWaiting)
                  .map(row -> row.cancelled(unit.now()))
                  .toList());
          rows.stream()
              .filter(row -> row.state() == JobState.DEAD && row.spec().coordinated)
              .forEach(row -> Coordination.of(unit).batches.revoke(row, true));
          unit.followUp();
          unit.delete(rows);
          return rows;
        });
  }

  private List<JobRow> locked(UnitOfWork unit, Collection<Long> ids, Predicate<JobRow> applies) {
    // Workers lock rows in any order, so to wait for one while holding others could deadlock.
    List<JobRow> rows =
        ids.size() == 1 ? unit.tx.rows(ids, RowLock.WAIT) : new RowCache(unit).loadAll(ids);
    // A claim passes over a locked job, and must hear that it is free again.
    rows.stream()
        .filter(row -> row.state() == JobState.READY)
        .map(JobRow::queue)
        .distinct()
        .forEach(queue -> unit.announce(queue, Store.NOW));
    return rows.stream().filter(only).filter(applies).toList();
  }
}
