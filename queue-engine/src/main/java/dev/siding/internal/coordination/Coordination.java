package dev.siding.internal.coordination;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.limits.Limiters;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Follows up changes to jobs that depend on each other, in the transaction that made them: one
 * job's end may free a slot, release its dependents and finish its batch, and each of those may do
 * the same.
 *
 * <p>It works in rounds, so that a round costs a few bulk operations however many jobs are in it.
 */
public final class Coordination {
  public final RowCache cache;
  public final Limiters limiters;
  public final Batches batches;
  public final Dependencies dependencies;

  private final UnitOfWork unit;
  private Set<Long> pending = new LinkedHashSet<>();

  public Coordination(UnitOfWork unit) {
    this.unit = unit;
    cache = new RowCache(unit);
    limiters = new Limiters(unit, cache);
    batches = new Batches(unit, this);
    dependencies = new Dependencies(unit, this);
  }

  /** A row that has just been written in a new state. */
  public void changed(JobRow row) {
    cache.know(row);
    pending.add(row.id());
  }

  /** A row whose new state, or first, is yet to be written. */
  public void change(JobRow row) {
    cache.put(row);
    pending.add(row.id());
  }

  /** Lets a job go on that waited for other jobs. */
  public void release(JobRow row) {
    Notes notes = row.notes().with(Mark.NEEDS_JOBS, false);
    change(row.waiting(Math.max(row.due(), unit.now), unit.now, row.attempts(), notes));
  }

  public void cancel(JobRow row) {
    change(row.cancelled(unit.now));
  }

  public void run() {
    do {
      Set<Long> round = pending;
      pending = new LinkedHashSet<>();
      List<JobRow> rows = round.stream().map(id -> requireNonNull(cache.get(id))).toList();
      lockKeysOf(rows);
      List<JobRow> ended = rows.stream().filter(row -> row.state().hasEnded()).toList();
      List<JobRow> arrivals =
          rows.stream().filter(row -> row.notes().has(Mark.UNATTACHED)).toList();
      batches.join(arrivals);
      dependencies.attach(arrivals);
      UniqueKeys.release(unit, ended);
      dependencies.ended(ended);
      batches.ended(ended);
      limiters.update(
          round.stream()
              .filter(id -> !pending.contains(id))
              .map(id -> requireNonNull(cache.get(id)))
              .toList());
    } while (!pending.isEmpty());
    limiters.flush();
    batches.flush();
    cache.flush();
  }

  private void lockKeysOf(List<JobRow> rows) {
    Set<String> gateNames = limiters.notYetLocked(rows);
    Set<String> batchNames = batches.notYetLocked(rows);
    if (!gateNames.isEmpty() || !batchNames.isEmpty()) {
      Map<String, KeyRecord> keys = unit.lockKeys(Sets.union(gateNames, batchNames));
      limiters.locked(gateNames, keys);
      batches.locked(batchNames, keys);
    }
  }
}
