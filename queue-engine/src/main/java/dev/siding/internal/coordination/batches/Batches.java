package dev.siding.internal.coordination.batches;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Notes.Mark;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Counts batches' members and releases their callbacks, which are stored with the batch and wait as
 * blocked jobs. A release is one change of one row, so it happens once.
 *
 * <p>A caller's transaction cannot lock a batch's key, since workers need it. It locks a second key
 * instead, which says that the batch is open, and leaves a list entry for each member until a
 * worker counts it. A batch ends by deleting that key, which it cannot while the key is locked.
 */
public final class Batches {
  private static final String OPEN = "batch-door/";
  private static final String JOINING = "joining/";

  /** The list of batches that nothing more can happen to, oldest first. */
  private static final String FINISHED = "finished-batches";

  public static final ListEntry FIRST_FINISHED = ListEntry.start(FINISHED);

  /**
   * All batches, as people want to see them: open ones first, then ended ones, each newest first.
   */
  public static final ListEntry FIRST_SHOWN = ListEntry.start("batches");

  private final UnitOfWork unit;
  private final RowCache cache;
  private final Map<String, Optional<BatchCounts>> counts = new HashMap<>();
  private final Set<BatchCounts> touched = new LinkedHashSet<>();

  public Batches(UnitOfWork unit, RowCache cache) {
    this.unit = unit;
    this.cache = cache;
  }

  private static Optional<String> nameOf(JobRow row) {
    return row.notes().has(Mark.CALLBACK)
        ? Optional.empty()
        : row.options().batch().map(BatchCounts.PREFIX::concat);
  }

  public static KeyRecord openKey(Object batch) {
    return new KeyRecord(OPEN + batch, 0, 0, "");
  }

  public static ListEntry joining(JobRow member) {
    return new ListEntry(JOINING + member.options().batch().orElseThrow(), 0, member.id());
  }

  /** Whether a callback waits for this dead job to be retried. Locks nothing. */
  public static boolean awaitsRetryOf(UnitOfWork unit, JobRow dead) {
    return unit.tx.findKeys(nameOf(dead).stream().toList()).stream()
        .anyMatch(key -> BatchCounts.of(key).onSuccess != 0);
  }

  public Set<String> notYetLocked(List<JobRow> rows) {
    Set<String> names = new HashSet<>();
    rows.forEach(
        row -> nameOf(row).filter(name -> !counts.containsKey(name)).ifPresent(names::add));
    return names;
  }

  public void locked(Set<String> names, Map<String, KeyRecord> keys) {
    names.forEach(
        name -> counts.put(name, Optional.ofNullable(keys.get(name)).map(BatchCounts::of)));
  }

  /** A batch that this transaction makes, and so need not lock. */
  public void created(BatchCounts batch) {
    counts.put(BatchCounts.PREFIX + batch.id, Optional.of(batch));
    touched.add(batch);
    unit.tx.addEntries(List.of(shownOpen(batch)));
  }

  private static ListEntry shownOpen(BatchCounts batch) {
    return new ListEntry(FIRST_SHOWN.name(), -batch.pushed - 1, batch.id);
  }

  private static ListEntry shownEnded(BatchCounts batch) {
    return new ListEntry(FIRST_SHOWN.name(), Long.MAX_VALUE - batch.pushed, batch.id);
  }

  /** Locks a batch, and has it looked at again. Empty once it has been pruned. */
  @CanIgnoreReturnValue
  public Optional<BatchCounts> touch(String name) {
    if (!counts.containsKey(name)) {
      locked(Set.of(name), unit.lockKeys(List.of(name)));
    }
    Optional<BatchCounts> tally = requireNonNull(counts.get(name));
    tally.ifPresent(touched::add);
    return tally;
  }

  /** Counts members that a caller's transaction added. */
  public void join(List<JobRow> arrivals) {
    List<ListEntry> counted = new ArrayList<>();
    for (JobRow arrival : arrivals) {
      if (arrival.notes().has(Mark.JOINING)) {
        nameOf(arrival).flatMap(this::touch).ifPresent(batch -> batch.total++);
        counted.add(joining(arrival));
        cache.put(arrival.noting(arrival.notes().with(Mark.JOINING, false)));
      }
    }
    unit.tx.removeEntries(counted);
  }

  /** A member that had ended is to run again, or with {@code deleted}, never will. */
  public void revoke(JobRow member, boolean deleted) {
    nameOf(member)
        .flatMap(this::touch)
        .ifPresent(
            batch -> {
              batch.count(member.state(), -1);
              batch.cancelled += deleted ? 1 : 0;
              if (!deleted && batch.closed) {
                // It may add jobs when it runs again.
                batch.closed = false;
                unit.tx.putKeys(List.of(openKey(batch.id)));
              }
            });
  }

  /**
   * Whether this is a callback that has never been let go, of a batch with members still to end.
   */
  public boolean isEarly(JobRow row) {
    return row.notes().has(Mark.CALLBACK)
        && row.notes().has(Mark.NEEDS_JOBS)
        && row.options()
            .batch()
            .flatMap(id -> touch(BatchCounts.PREFIX + id))
            .filter(batch -> batch.progress().pending() > 0)
            .isPresent();
  }

  public void ended(List<JobRow> rows) {
    rows.forEach(
        row -> nameOf(row).flatMap(this::touch).ifPresent(batch -> batch.count(row.state(), 1)));
    for (BatchCounts batch : touched) {
      if (batch.cancelled > 0) {
        batch.onSuccess = callBack(batch.onSuccess, cache::cancel);
      }
      if (batch.progress().pending() == 0 && (batch.closed || close(batch))) {
        if (batch.dead == 0) {
          batch.onSuccess = callBack(batch.onSuccess, cache::release);
        }
        batch.onEnd = callBack(batch.onEnd, cache::release);
      }
    }
  }

  private boolean close(BatchCounts batch) {
    if (unit.tx.tryDeleteKeys(List.of(openKey(batch.id))).isEmpty()) {
      // Nobody says if the caller who holds it rolls back.
      unit.defer(Map.of(BatchCounts.PREFIX + batch.id, 0L));
      return false;
    }
    if (!unit.tx.entries(Map.of(ListEntry.start(JOINING + batch.id), 1)).isEmpty()) {
      unit.tx.putKeys(List.of(openKey(batch.id)));
      return false;
    }
    batch.closed = true;
    unit.tx.removeEntries(List.of(shownOpen(batch)));
    unit.tx.addEntries(List.of(new ListEntry(FINISHED, unit.now(), batch.id), shownEnded(batch)));
    unit.repository.history.keyOutlastsJobs();
    return true;
  }

  /** Returns 0, for the batch to forget the callback by. */
  private long callBack(long id, Consumer<JobRow> action) {
    JobRow callback = id == 0 ? null : cache.get(id);
    if (callback != null && callback.isWaiting() && callback.notes().has(Mark.NEEDS_JOBS)) {
      action.accept(callback);
    }
    return 0;
  }

  public void flush() {
    unit.tx.putKeys(touched.stream().map(BatchCounts::toKey).toList());
  }

  /** Forgets all but the latest batches to end. */
  public static void pruneAllBut(UnitOfWork unit, int kept) {
    List<ListEntry> finished = unit.tx.entries(Map.of(FIRST_FINISHED, Integer.MAX_VALUE));
    prune(unit, finished.subList(0, Math.max(0, finished.size() - kept)));
  }

  /** Forgets batches that ended by this time. Returns how many it looked at. */
  public static int pruneUntil(UnitOfWork unit, long until, int limit) {
    List<ListEntry> old =
        unit.tx.entries(Map.of(FIRST_FINISHED, limit)).stream()
            .filter(entry -> entry.order() <= until)
            .toList();
    prune(unit, old);
    return old.size();
  }

  /** One whose callback still waits for a dead member goes to the back of the list. */
  private static void prune(UnitOfWork unit, List<ListEntry> old) {
    if (old.isEmpty()) {
      return;
    }
    Set<String> names =
        old.stream().map(entry -> BatchCounts.PREFIX + entry.id()).collect(Collectors.toSet());
    Map<Boolean, List<BatchCounts>> waiting =
        Maps.filterKeys(unit.lockKeys(names), names::contains).values().stream()
            .map(BatchCounts::of)
            // One that was reopened joins the list again when it ends.
            .filter(batch -> batch.closed)
            .collect(Collectors.partitioningBy(batch -> batch.onSuccess != 0));
    unit.tx.removeEntries(old);
    unit.tx.removeEntries(
        requireNonNull(waiting.get(false)).stream().map(Batches::shownEnded).toList());
    unit.tx.deleteKeys(
        requireNonNull(waiting.get(false)).stream()
            .map(batch -> BatchCounts.PREFIX + batch.id)
            .toList());
    unit.tx.addEntries(
        requireNonNull(waiting.get(true)).stream()
            .map(batch -> new ListEntry(FINISHED, unit.now(), batch.id))
            .toList());
  }
}
