package dev.siding.internal.lifecycle;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Sets;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.RowLock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction has locked or made. However often one changes here, it is written
 * once.
 */
public final class RowCache {
  private final UnitOfWork unit;
  private final Map<Long, JobRow> stored = new HashMap<>();
  private final Map<Long, JobRow> current = new LinkedHashMap<>();
  private final Set<Long> absent = new HashSet<>();
  private Set<Long> moved = new LinkedHashSet<>();

  public RowCache(UnitOfWork unit) {
    this.unit = unit;
  }

  /** A row as this transaction has it in the store. */
  public void know(JobRow row) {
    stored.put(row.id(), row);
    current.put(row.id(), row);
  }

  /** A change, or a row that is yet to be inserted. */
  public void put(JobRow row) {
    current.put(row.id(), row);
  }

  /** A row that has just been written in a new state. */
  public void stateWritten(JobRow row) {
    know(row);
    moved.add(row.id());
  }

  /** A row whose new state, or first, is yet to be written. */
  public void changeState(JobRow row) {
    put(row);
    moved.add(row.id());
  }

  /** Lets a job go on that waited for other jobs. */
  public void release(JobRow row) {
    Notes notes = row.notes().with(Notes.Mark.NEEDS_JOBS, false);
    changeState(row.waiting(Math.max(row.due(), unit.now()), unit.now(), row.attempts(), notes));
  }

  public void cancel(JobRow row) {
    changeState(row.cancelled(unit.now()));
  }

  /** The jobs whose states have changed since {@link #takeMoved} was last called. */
  public Set<Long> moved() {
    return moved;
  }

  public Set<Long> takeMoved() {
    Set<Long> taken = moved;
    moved = new LinkedHashSet<>();
    return taken;
  }

  /** Whether the row is yet to be inserted. */
  public boolean isFresh(long id) {
    return current.containsKey(id) && !stored.containsKey(id);
  }

  /** Locks those rows that it can, without waiting. Returns the ids of those that another holds. */
  public Set<Long> tryLoad(Collection<Long> ids) {
    Set<Long> wanted = new HashSet<>();
    for (long id : ids) {
      if (!current.containsKey(id) && !absent.contains(id)) {
        wanted.add(id);
      }
    }
    for (JobRow row : unit.tx.rows(wanted, RowLock.SKIP_LOCKED)) {
      know(row);
      wanted.remove(row.id());
    }
    Set<Long> busy =
        unit.tx.rows(wanted, RowLock.NONE).stream().map(JobRow::id).collect(Collectors.toSet());
    absent.addAll(Sets.difference(wanted, busy));
    return busy;
  }

  void load(Collection<Long> ids) {
    if (!tryLoad(ids).isEmpty()) {
      throw new LockConflict();
    }
  }

  /** As {@link #load}. Returns those that exist. */
  public List<JobRow> loadAll(Collection<Long> ids) {
    load(ids);
    return List.copyOf(current.values());
  }

  public @Nullable JobRow get(long id) {
    if (!current.containsKey(id)) {
      load(List.of(id));
    }
    return current.get(id);
  }

  public void flush() {
    List<JobRow> fresh = new ArrayList<>();
    List<JobRow> changed = new ArrayList<>();
    for (JobRow row : current.values()) {
      JobRow before = stored.get(row.id());
      if (before == null) {
        fresh.add(row.withVersion(0));
      } else if (!row.withVersion(before.version()).equals(before)) {
        boolean moved = row.isWaiting() && before.state() != row.state();
        changed.add((moved ? row.movedAt(unit.now()) : row).withVersion(before.version() + 1));
      }
    }
    unit.insert(fresh);
    checkState(unit.write(changed).isEmpty(), "A locked row has changed.");
  }
}
