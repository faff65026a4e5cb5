package dev.siding.internal.coordination;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.coordination.dependencies.Dependencies;
import dev.siding.internal.coordination.limits.Limiters;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Transaction;
import java.util.Collection;
import java.util.HashMap;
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
public final class Coordination implements Coordinator {

  public final RowCache cache;
  public final Limiters limiters;
  public final Batches batches;
  final Dependencies dependencies;

  private final UnitOfWork unit;

  public Coordination(UnitOfWork unit) {
    this.unit = unit;
    cache = new RowCache(unit);
    limiters = new Limiters(unit, cache);
    batches = new Batches(unit, cache);
    dependencies = new Dependencies(unit, cache);
  }

  /** The one that runs before this transaction commits. */
  public static Coordination of(UnitOfWork unit) {
    return (Coordination) unit.coordinator();
  }

  @Override
  public List<JobRow> lockAhead(List<JobRow> jobs, Collection<Long> ids) {
    Map<String, Integer> waiters = limiters.waitersWanted(jobs);
    Set<String> batchNames = batches.notYetLocked(jobs);
    Map<String, Integer> wanted = new HashMap<>(waiters);
    batchNames.forEach(name -> wanted.put(name, 0));
    Transaction.Locked found = unit.lock(ids, wanted);
    Map<String, KeyRecord> keys = Maps.uniqueIndex(found.keys(), KeyRecord::name);
    limiters.locked(waiters, keys, found.entries());
    batches.locked(batchNames, keys);
    found.listed().forEach(cache::know);
    return found.rows();
  }

  @Override
  public void changed(JobRow row) {
    cache.stateWritten(row);
  }

  @Override
  public void deleted(List<JobRow> rows) {
    dependencies.removed(rows);
  }

  @Override
  public void refund(JobRow claimed) {
    limiters.refund(claimed);
  }

  @Override
  public void run() {
    do {
      Set<Long> round = cache.takeMoved();
      List<JobRow> rows = current(round);
      lockKeysOf(rows);
      List<JobRow> ended = rows.stream().filter(row -> row.state().hasEnded()).toList();
      List<JobRow> arrivals =
          rows.stream().filter(row -> row.notes().has(Notes.Mark.UNATTACHED)).toList();
      batches.join(arrivals);
      dependencies.attach(arrivals);
      UniqueKeys.release(unit, ended);
      dependencies.ended(ended);
      batches.ended(ended);
      limiters.update(current(Sets.difference(round, cache.moved())));
    } while (!cache.moved().isEmpty());
    limiters.flush();
    batches.flush();
    cache.flush();
  }

  private List<JobRow> current(Set<Long> ids) {
    return ids.stream().map(id -> requireNonNull(cache.get(id))).toList();
  }

  private void lockKeysOf(List<JobRow> rows) {
    Set<String> limiterNames = limiters.notYetLocked(rows);
    Set<String> batchNames = batches.notYetLocked(rows);
    if (!limiterNames.isEmpty() || !batchNames.isEmpty()) {
      Map<String, KeyRecord> keys = unit.lockKeys(Sets.union(limiterNames, batchNames));
      limiters.locked(limiterNames, keys);
      batches.locked(batchNames, keys);
    }
  }
}
