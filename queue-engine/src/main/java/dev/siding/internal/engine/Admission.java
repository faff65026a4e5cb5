package dev.siding.internal.engine;

import com.google.common.collect.Sets;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.internal.Parent;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Stores pushed jobs. Those with keys, parents or a batch are settled at once if the transaction is
 * Siding's own and short. Otherwise it locks nothing that a worker needs, and leaves some of them
 * scheduled for now: falling due has a worker settle them after the commit.
 */
final class Admission {
  private static final int MOST_SETTLED_AT_ONCE = 10_000;

  private final Ledger ledger;
  private final boolean inCallersTransaction;
  private final Map<String, Tally> newBatches = new LinkedHashMap<>();
  private final List<Link> links = new ArrayList<>();

  /** For each gate, the pass of the last job in this push that will have it looked at. */
  private final Map<String, Pass> stirred = new HashMap<>();

  /** Parents that have succeeded and are gone. */
  private Set<Long> pruned = Set.of();

  Admission(Ledger ledger, boolean inCallersTransaction) {
    this.ledger = ledger;
    this.inCallersTransaction = inCallersTransaction;
  }

  /** Whatever refuses the push comes before its first write, since memory has no rollback. */
  void admit(List<Draft> drafts) {
    Engine engine = ledger.engine;
    List<Row> plain = new ArrayList<>(drafts.size());
    List<Draft> others = new ArrayList<>(0);
    for (Draft draft : drafts) {
      if (draft.spec().coordinated) {
        others.add(draft);
      } else {
        plain.add(firstRow(draft));
      }
    }
    if (others.isEmpty()) {
      ledger.insert(plain);
      return;
    }
    boolean later =
        inCallersTransaction
            || (engine.store instanceof SharedStore && others.size() > MOST_SETTLED_AT_ONCE);
    checkParents(others, drafts);
    others.stream()
        .filter(draft -> draft.role == Draft.Role.BATCH)
        .forEach(
            batch -> newBatches.put(Long.toString(batch.id()), new Tally(batch.id(), ledger.now)));
    holdDoors(others.stream().filter(draft -> draft.role != Draft.Role.BATCH).toList());
    Uniques.take(ledger, others, inCallersTransaction);
    ledger.tx.putKeys(newBatches.keySet().stream().map(Batches::door).toList());
    Map<Long, Long> standIns = new HashMap<>();
    List<Row> rows = new ArrayList<>();
    for (Draft draft : others) {
      Row original = draft.duplicateOf;
      if (original != null) {
        standIns.put(draft.id(), original.id());
      } else if (draft.role != Draft.Role.BATCH) {
        Row row = marked(draft, standIns);
        (isSettled(row) ? plain : rows).add(later ? unsettled(row) : row);
      }
    }
    ledger.tx.link(links);
    if (later) {
      plain.addAll(rows);
    }
    ledger.insert(plain);
    Coordination coordination = ledger.coordination();
    newBatches.values().forEach(coordination.batches::created);
    if (!later) {
      rows.forEach(coordination::change);
    }
  }

  private Row firstRow(Draft draft) {
    return ledger.engine.driver.runsAtOnce()
        ? Row.fresh(draft.id(), draft.spec(), ledger.now, ledger.now)
        : draft.row(ledger.now, ledger.engine.store);
  }

  private static boolean isSettled(Row row) {
    return !row.notes().has(Mark.UNATTACHED) && Pass.of(row.options()).isEmpty();
  }

  /**
   * Refuses a job whose parent has no row, unless it was named by its handle and is known to have
   * succeeded.
   */
  private void checkParents(List<Draft> children, List<Draft> all) {
    Set<Long> parents = new HashSet<>();
    for (Draft child : children) {
      parents.addAll(Dependencies.parentsOf(child.spec().options));
    }
    if (parents.isEmpty()) {
      return;
    }
    all.stream().filter(Draft::isJob).forEach(draft -> parents.remove(draft.id()));
    Set<Long> absent = absent(parents);
    if (!absent.isEmpty() && ledger.engine.history != null) {
      // A plain job in memory has no row until someone looks.
      ledger.engine.driver.beforeLook();
      absent = absent(parents);
    }
    pruned = absent;
    Set<Long> succeeded = Tombstones.succeeded(ledger, absent);
    for (Draft child : children) {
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

  private Set<Long> absent(Set<Long> ids) {
    return Sets.difference(ids, ledger.idsWhere(ids, any -> true));
  }

  /** Keeps the batches that these jobs join from ending before this transaction does. */
  private void holdDoors(List<Draft> drafts) {
    Set<String> joined = new TreeSet<>();
    drafts.forEach(
        draft ->
            draft
                .spec()
                .options
                .batch()
                .filter(id -> !newBatches.containsKey(id))
                .ifPresent(joined::add));
    for (String batch : joined) {
      Key door = Batches.door(batch);
      if (ledger.tx.takeKeys(List.of(door)).isEmpty()) {
        ledger.tx.deleteKeys(List.of(door.name()));
        throw new PushException(
            "The batch "
                + batch
                + " has ended, or never was, so no job can join it. Add jobs from one of its"
                + " running members.");
      }
    }
  }

  private Row marked(Draft draft, Map<Long, Long> standIns) {
    Row row = firstRow(draft);
    Notes notes = row.notes();
    for (long parent : Dependencies.parentsOf(row.options())) {
      if (!pruned.contains(parent)) {
        links.add(Dependencies.need(row.id(), standIns.getOrDefault(parent, parent)));
        notes = notes.with(Mark.UNATTACHED, true);
      }
    }
    Tally batch = row.options().batch().map(newBatches::get).orElse(null);
    if (batch != null && draft.role != Draft.Role.JOB) {
      batch.onSuccess = draft.role == Draft.Role.ON_SUCCESS ? row.id() : batch.onSuccess;
      batch.onEnd = draft.role == Draft.Role.ON_END ? row.id() : batch.onEnd;
      return row.noting(notes.with(Mark.CALLBACK, true).with(Mark.NEEDS_JOBS, true))
          .parked(JobState.BLOCKED, row.due())
          .withVersion(0);
    }
    if (batch != null) {
      batch.total++;
    } else if (row.options().batch().isPresent()) {
      links.add(Batches.joining(row));
      notes = notes.with(Mark.UNATTACHED, true).with(Mark.JOINING, true);
    }
    return row.noting(notes).withVersion(0);
  }

  /** Its tickets are written now, so that a job pushed after the commit cannot overtake it. */
  private Row unsettled(Row row) {
    if (isSettled(row) || row.notes().has(Mark.CALLBACK)) {
      return row;
    }
    List<Pass> passes = Pass.of(row.options());
    boolean arrived = !row.notes().has(Mark.UNATTACHED) && row.due() <= ledger.now;
    passes.stream().filter(Pass::isOrdered).forEach(pass -> links.add(pass.ticket(row)));
    if (arrived) {
      Pass first = Collections.min(passes, Pass.NARROWEST_FIRST);
      if (!first.isOrdered()) {
        links.add(first.ticket(row));
      }
      if (first.equals(stirred.put(first.gate(), first))) {
        return row.parked(JobState.BLOCKED, row.due()).withVersion(0);
      }
    }
    return row.parked(JobState.SCHEDULED, row.notes().has(Mark.UNATTACHED) ? ledger.now : row.due())
        .withVersion(0);
  }
}
