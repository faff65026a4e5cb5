package dev.siding.internal.coordination.limits;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes.Mark;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets jobs through their ordered, concurrency and rate keys. A job is ready only once it holds
 * them all, so claims never meet a blocked job, however many there are.
 */
public final class Limiters {
  private static final int MOST_LOADED = 1000;

  private final UnitOfWork unit;
  private final RowCache cache;
  private final WaitList waitList;
  private final Map<String, Limiter> limiters = new HashMap<>();

  private final Set<Limiter> resized = new LinkedHashSet<>();

  /** Limiters at which something has changed, so that their first waiter may be able to go on. */
  private Set<Limiter> changed = new LinkedHashSet<>();

  /** Holders that must acquire their limits again, and those for which that has been done. */
  private final Set<Long> outOfOrder = new LinkedHashSet<>();

  private final Set<Long> reacquired = new HashSet<>();

  /** When each job was claimed that is coming back without having started. */
  private final Map<Long, Long> unstarted = new HashMap<>();

  public Limiters(UnitOfWork unit, RowCache cache) {
    this.unit = unit;
    this.cache = cache;
    this.waitList = new WaitList(unit.tx);
  }

  private List<Limit> limitsOf(JobRow row) {
    return unit.repository.policy.runsAtOnce() ? List.of() : Limit.of(row.options());
  }

  public Set<String> notYetLocked(List<JobRow> rows) {
    Set<String> names = new HashSet<>();
    for (JobRow row : rows) {
      for (Limit limit : limitsOf(row)) {
        if (!limiters.containsKey(limit.key())) {
          names.add(limit.key());
        }
      }
    }
    return names;
  }

  public void locked(Set<String> names, Map<String, KeyRecord> keys) {
    names.forEach(name -> limiters.put(name, new Limiter(name, keys.get(name))));
  }

  /** For each of these jobs' limiters, how many waiters to read: one for each job, and the next. */
  public Map<String, Integer> waitersWanted(List<JobRow> rows) {
    Map<String, Integer> wanted = new HashMap<>();
    rows.forEach(
        row ->
            limitsOf(row)
                .forEach(limit -> wanted.merge(limit.key(), 2, (count, two) -> count + 1)));
    return wanted;
  }

  /** For limiters that were locked with so many of their first waiters. */
  public void locked(
      Map<String, Integer> wanted, Map<String, KeyRecord> keys, List<ListEntry> waiters) {
    locked(wanted.keySet(), keys);
    waitList.addRead(ListEntry.starts(wanted), waiters);
  }

  private void lock(List<JobRow> rows) {
    Set<String> names = notYetLocked(rows);
    if (!names.isEmpty()) {
      locked(names, unit.lockKeys(names));
    }
  }

  private Limiter limiterOf(Limit limit) {
    return requireNonNull(limiters.get(limit.key()));
  }

  /** Has a claim's permits given back, once its job is followed. */
  public void refund(JobRow claimed) {
    unstarted.put(claimed.id(), claimed.at());
  }

  /** Acts on the new states of these jobs, whose limiters are locked. */
  public void update(List<JobRow> rows) {
    rows.forEach(this::releasePermits);
    revokeExcess();
    readFirstWaiters(changed);
    for (JobRow row : rows) {
      if (row.isWaiting()) {
        acquire(requireNonNull(cache.get(row.id())));
      }
    }
    while (!changed.isEmpty()) {
      Set<Limiter> round = changed;
      changed = new LinkedHashSet<>();
      loadWaiters(round);
      round.forEach(this::admitWaiters);
      revokeExcess();
    }
  }

  /** Frees the holds of jobs that are gone, as after rows were deleted by hand. */
  public void recheck(List<String> names) {
    locked(Set.copyOf(names), unit.lockKeys(names));
    List<Long> holders =
        limiters.values().stream().flatMap(limiter -> limiter.holders.stream()).distinct().toList();
    Set<Long> live = unit.idsWhere(holders, row -> !row.state().hasEnded());
    limiters.values().forEach(limiter -> limiter.holders.retainAll(live));
    changed.addAll(limiters.values());
  }

  private void releasePermits(JobRow row) {
    Long claimed = unstarted.remove(row.id());
    for (Limit limit : limitsOf(row)) {
      Limiter limiter = limiterOf(limit);
      if (limiter.declare(limit, row.pushed(), cache.isFresh(row.id()))) {
        resized.add(limiter);
      }
      changed.add(limiter);
      if (claimed != null && limit.perMicros() > 0) {
        limiter.refundStart(claimed, unit.now());
      }
      if (row.state() == JobState.RUNNING) {
        if (limit.perMicros() > 0) {
          limiter.holders.remove(row.id());
          limiter.start(unit.now());
        }
      } else if (row.state().hasEnded()) {
        if (!limiter.holders.remove(row.id())) {
          waitList.remove(limit.entryOf(row), row.state() == JobState.CANCELLED);
        }
      } else if (limit.isOrdered()) {
        if (!limiter.holders.contains(row.id())) {
          waitList.add(limit.entryOf(row));
        }
      } else if (row.due() > unit.now()) {
        limiter.holders.remove(row.id());
      }
    }
  }

  private void revokeExcess() {
    List<Limiter> round = List.copyOf(resized);
    resized.clear();
    round.forEach(this::revokeExcess);
  }

  /**
   * Under a lower limit, the latest holders that have not started wait again. One that another
   * transaction holds counts as started.
   */
  private void revokeExcess(Limiter limiter) {
    if (limiter.available(unit.now()) >= 0) {
      return;
    }
    List<Long> holders = Lists.reverse(List.copyOf(limiter.holders));
    Set<Long> running = new HashSet<>(unit.idsWhere(holders, row -> !row.isWaiting()));
    running.addAll(cache.tryLoad(holders.stream().filter(id -> !running.contains(id)).toList()));
    for (long id : holders) {
      JobRow row =
          running.contains(id) || limiter.available(unit.now()) >= 0 ? null : cache.get(id);
      if (row != null && row.isWaiting()) {
        limiter.holders.remove(id);
        acquire(row);
      }
    }
  }

  /** Acquires as many of a waiting job's limits as it can. */
  private void acquire(JobRow row) {
    if (row.notes().has(Mark.UNATTACHED)) {
      return;
    }
    if (row.notes().has(Mark.NEEDS_JOBS)) {
      cache.put(row.movedTo(JobState.BLOCKED, row.due()));
      return;
    }
    if (row.due() > unit.now() && row.state() == JobState.SCHEDULED) {
      return;
    }
    lock(List.of(row));
    List<Limit> limits = new ArrayList<>();
    for (Limit declared : limitsOf(row)) {
      if (limiterOf(declared).declare(declared, row.pushed(), false)) {
        resized.add(limiterOf(declared));
        changed.add(limiterOf(declared));
      }
      limits.add(limiterOf(declared).limit);
    }
    limits.sort(Limit.NARROWEST_FIRST);
    // Ordered keys are taken all at once, or two jobs could each hold one that the other needs.
    boolean passing =
        limits.stream().filter(Limit::isOrdered).allMatch(limit -> mayAcquire(row, limit));
    for (Limit limit : limits) {
      Limiter limiter = limiterOf(limit);
      if (passing && mayAcquire(row, limit)) {
        if (limiter.holders.add(row.id())) {
          waitList.remove(limit.entryOf(row), !cache.isFresh(row.id()));
        }
      } else if (passing) {
        passing = false;
        waitAt(limiter, row, limits);
      } else if (!limit.isOrdered()) {
        waitList.remove(limit.entryOf(row), !cache.isFresh(row.id()));
        if (limiter.holders.remove(row.id())) {
          changed.add(limiter);
        }
      }
    }
    cache.put(row.movedTo(passing ? JobState.READY : JobState.BLOCKED, row.due()));
  }

  private boolean mayAcquire(JobRow row, Limit limit) {
    Limiter limiter = limiterOf(limit);
    if (limiter.holders.contains(row.id())) {
      return true;
    }
    if (limiter.available(unit.now()) <= 0) {
      return false;
    }
    ListEntry first = waitList.first(limiter.name);
    return first == null || first.compareTo(limit.entryOf(row)) >= 0;
  }

  private void waitAt(Limiter limiter, JobRow row, List<Limit> limits) {
    waitList.add(limiter.limit.entryOf(row));
    changed.add(limiter);
    if (!limits.get(0).equals(limiter.limit)
        && limits.stream().anyMatch(limit -> limiterOf(limit).resized)) {
      // Its holders may have come by the old widths, and be waiting for a limit that this job
      // holds.
      outOfOrder.addAll(limiter.holders);
    }
  }

  private void reacquireOutOfOrder() {
    List<Long> ids = outOfOrder.stream().filter(reacquired::add).toList();
    outOfOrder.clear();
    Set<Long> blocked =
        unit.idsWhere(
            ids, row -> row.state() == JobState.BLOCKED || row.state() == JobState.SCHEDULED);
    for (long id : ids) {
      JobRow row = blocked.contains(id) && !isLocked(id) ? cache.get(id) : null;
      if (row != null && row.isWaiting()) {
        acquire(row);
      }
    }
  }

  /** A lock that outlasts a few tries is a caller's, and may be held for long. */
  private boolean isLocked(long id) {
    return unit.defersWhenLocked && !cache.tryLoad(List.of(id)).isEmpty();
  }

  private void readFirstWaiters(Collection<Limiter> some) {
    Map<String, Integer> wanted = new HashMap<>();
    for (Limiter limiter : some) {
      int room = limiter.available(unit.now());
      if (room > 0 || limiter.limit.perMicros() > 0) {
        wanted.put(limiter.name, Math.max(0, Math.min(room, MOST_LOADED)) + 1);
      }
    }
    waitList.read(wanted);
  }

  private void loadWaiters(Collection<Limiter> some) {
    reacquireOutOfOrder();
    readFirstWaiters(some);
    List<Long> ids = new ArrayList<>();
    for (Limiter limiter : some) {
      waitList
          .peek(limiter.name, Math.max(0, Math.min(limiter.available(unit.now()), MOST_LOADED)))
          .forEach(entry -> ids.add(entry.id()));
    }
    Set<Long> busy = cache.tryLoad(ids);
    ids.removeAll(busy);
    lock(ids.stream().map(cache::get).filter(Objects::nonNull).toList());
  }

  private void admitWaiters(Limiter limiter) {
    for (int passed = 0; limiter.available(unit.now()) > 0; passed++) {
      if (passed == MOST_LOADED) {
        changed.add(limiter);
        return;
      }
      JobRow first = firstWaiter(limiter);
      if (first == null) {
        return;
      }
      acquire(first);
      if (limiter.limit.entryOf(first).equals(waitList.first(limiter.name))) {
        // It waits for something else, and keeps its position.
        break;
      }
    }
    OptionalLong permit =
        limiter.available(unit.now()) <= 0 ? limiter.nextPermit() : OptionalLong.empty();
    JobRow first = permit.isPresent() ? firstWaiter(limiter) : null;
    if (first != null) {
      // When it falls due, the limiter is looked at again.
      cache.put(first.movedTo(JobState.SCHEDULED, Micros.roundUp(permit.getAsLong())));
    }
  }

  /** Drops entries whose jobs have moved on. */
  private @Nullable JobRow firstWaiter(Limiter limiter) {
    for (ListEntry entry = waitList.first(limiter.name);
        entry != null;
        entry = waitList.first(limiter.name)) {
      if (isLocked(entry.id())) {
        unit.defer(Map.of(limiter.name, 0L));
        return null;
      }
      JobRow row = cache.get(entry.id());
      if (row != null
          && row.isWaiting()
          && !limiter.holders.contains(row.id())
          && limiter.limit.entryOf(row).equals(entry)) {
        return row;
      }
      waitList.remove(entry, true);
    }
    return null;
  }

  public void flush() {
    List<KeyRecord> keys = new ArrayList<>();
    List<String> unused = new ArrayList<>();
    for (Limiter limiter : limiters.values()) {
      if (!limiter.isUnused(unit.now())
          || (!limiter.limit.isOrdered() && waitList.mayHaveAny(limiter.name))) {
        limiter.changedKey().ifPresent(keys::add);
        if (!limiter.isStored() && limiter.limit.perMicros() > 0) {
          unit.repository.history.keyOutlastsJobs();
        }
      } else if (limiter.isStored()) {
        unused.add(limiter.name);
      }
    }
    unit.tx.putKeys(keys);
    unit.tx.deleteKeys(unused);
    waitList.flush();
  }
}
