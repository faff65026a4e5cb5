package dev.siding.internal.coordination.dependencies;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.internal.lifecycle.Ids;
import dev.siding.internal.lifecycle.RowCache;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.support.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Jobs that wait for others to succeed. Each wait is two list entries, one from either side, and a
 * mark on the awaited job, so that a job which nobody awaits ends without a look for them.
 *
 * <p>A child needs its parent until that has succeeded. The parent lists the child until the child
 * has, and is kept for that long. Cancelling removes neither entry, since both jobs can be retried.
 */
public final class Dependencies {
  private static final String NEEDS = "needs/";
  private static final String AWAITED_BY = "awaited-by/";

  /** How long to leave an awaited row that another transaction holds. */
  private static final Duration BUSY_PAUSE = Duration.ofMillis(50);

  private final UnitOfWork unit;

  private final RowCache cache;

  public Dependencies(UnitOfWork unit, RowCache cache) {
    this.unit = unit;
    this.cache = cache;
  }

  public static ListEntry need(long child, long parent) {
    return new ListEntry(NEEDS + child, 0, parent);
  }

  public static ListEntry needsOf(long child) {
    return ListEntry.start(NEEDS + child);
  }

  public static ListEntry childrenOf(long parent) {
    return ListEntry.start(AWAITED_BY + parent);
  }

  public static ListEntry awaitedBy(long parent, long child) {
    return new ListEntry(AWAITED_BY + parent, 0, child);
  }

  public static List<Long> parentsOf(JobOptions options) {
    return options.afterIds().stream()
        .map(
            id ->
                Ids.parse(id)
                    .orElseThrow(
                        () ->
                            new PushException(
                                "There is no job " + Text.printable(id) + " to wait for.")))
        .toList();
  }

  /**
   * Attaches new jobs to those they need, which takes locks that their push may not have been able
   * to.
   */
  public void attach(List<JobRow> arrivals) {
    Map<String, List<ListEntry>> needs = needsOf(unit, arrivals);
    Set<Long> parents =
        needs.values().stream()
            .flatMap(List::stream)
            .map(ListEntry::id)
            .collect(Collectors.toSet());
    Set<Long> busy = cache.tryLoad(parents);
    Set<Long> succeededAndGone =
        Tombstones.succeeded(
            unit,
            parents.stream().filter(id -> !busy.contains(id) && cache.get(id) == null).toList());
    List<ListEntry> added = new ArrayList<>();
    List<ListEntry> met = new ArrayList<>();
    for (JobRow arrival : arrivals) {
      JobRow child = requireNonNull(cache.get(arrival.id()));
      List<ListEntry> its = needs.getOrDefault(NEEDS + child.id(), List.of());
      if (child.isWaiting() && its.stream().anyMatch(need -> busy.contains(need.id()))) {
        cache.put(child.movedTo(JobState.SCHEDULED, Micros.later(unit.now(), BUSY_PAUSE)));
        continue;
      }
      boolean waits = child.notes().has(Mark.CALLBACK) && child.notes().has(Mark.NEEDS_JOBS);
      boolean doomed = false;
      for (ListEntry need : child.isWaiting() ? its : List.<ListEntry>of()) {
        JobRow parent = cache.get(need.id());
        boolean succeeded =
            parent == null
                ? succeededAndGone.contains(need.id())
                : parent.state() == JobState.SUCCEEDED;
        doomed |= !succeeded && (parent == null || parent.state() == JobState.CANCELLED);
        waits |= !succeeded;
        if (succeeded) {
          met.add(need);
        }
        if (parent != null && (!succeeded || names(child, parent.id()))) {
          cache.put(parent.noting(parent.notes().with(Mark.AWAITED, true)));
          added.add(awaitedBy(parent.id(), child.id()));
        }
      }
      child = child.noting(child.notes().with(Mark.UNATTACHED, false).with(Mark.NEEDS_JOBS, waits));
      cache.put(
          child.isWaiting()
              ? child.waiting(child.due(), unit.now(), child.attempts(), child.notes())
              : child);
      if (doomed) {
        cache.cancel(child);
      }
    }
    unit.tx.removeEntries(met);
    unit.tx.addEntries(added);
  }

  /** False for a parent that took the place of a duplicate, which the child cannot look up. */
  private static boolean names(JobRow child, long parent) {
    return child.options().afterIds().contains(Long.toString(parent));
  }

  public void ended(List<JobRow> rows) {
    List<ListEntry> obsolete = new ArrayList<>();
    List<Cascade> cascades = new ArrayList<>();
    for (JobRow row : rows) {
      if (row.state() == JobState.SUCCEEDED) {
        parentsOf(row.options()).forEach(parent -> obsolete.add(awaitedBy(parent, row.id())));
      }
      if (row.state() != JobState.DEAD && row.notes().has(Mark.AWAITED)) {
        cascades.add(new Cascade(row));
      }
    }
    unit.tx.removeEntries(obsolete);
    passOn(cascades, Set.of());
  }

  /** Removes the list entries of deleted rows, and cancels what still waited for them. */
  public void removed(List<JobRow> rows) {
    List<ListEntry> obsolete = new ArrayList<>();
    List<JobRow> children =
        rows.stream()
            .filter(row -> row.state() != JobState.SUCCEEDED && !row.options().afterIds().isEmpty())
            .toList();
    Map<String, List<ListEntry>> needs = needsOf(unit, children);
    for (JobRow child : children) {
      parentsOf(child.options()).forEach(parent -> obsolete.add(awaitedBy(parent, child.id())));
      for (ListEntry need : needs.getOrDefault(NEEDS + child.id(), List.of())) {
        obsolete.addAll(List.of(need, awaitedBy(need.id(), child.id())));
      }
    }
    unit.tx.removeEntries(obsolete);
    List<Cascade> cascades =
        rows.stream().filter(row -> row.notes().has(Mark.AWAITED)).map(Cascade::new).toList();
    passOn(cascades, Set.copyOf(Lists.transform(cascades, Cascade::parent)));
  }

  /** Goes on where earlier transactions stopped. */
  public void resume(List<Cascade> cascades) {
    Set<Long> parents = Set.copyOf(Lists.transform(cascades, Cascade::parent));
    passOn(cascades, Sets.difference(parents, unit.idsWhere(parents, any -> true)));
  }

  /**
   * Releases what waited for those that succeeded, and cancels what waited for the others, as far
   * as one transaction may. The rest is left pending.
   */
  private void passOn(List<Cascade> cascades, Set<Long> gone) {
    if (cascades.isEmpty()) {
      return;
    }
    if (unit.dependentsLeft <= 0 || unit.levelsLeft-- <= 0) {
      Cascade.defer(unit, cascades);
      return;
    }
    int share = Math.max(2, unit.dependentsLeft / cascades.size());
    Map<Long, Cascade> byParent = new LinkedHashMap<>();
    List<Cascade> left = new ArrayList<>();
    for (Cascade cascade : cascades) {
      if (byParent.putIfAbsent(cascade.parent(), cascade) != null) {
        left.add(cascade);
      }
    }
    Map<String, List<ListEntry>> children =
        unit.entries(
            byParent.values().stream()
                .map(cascade -> awaitedBy(cascade.parent(), cascade.after()))
                .toList(),
            share + 1);
    List<Long> ids =
        children.values().stream()
            .flatMap(its -> its.stream().limit(share))
            .map(ListEntry::id)
            .toList();
    unit.dependentsLeft -= ids.size();
    // Locked first, or two parents that end at once could each leave the release to the other.
    Set<Long> busy = cache.tryLoad(ids);
    List<ListEntry> obsolete = new ArrayList<>();
    Set<Long> candidates = new LinkedHashSet<>();
    for (Cascade cascade : byParent.values()) {
      long parent = cascade.parent();
      long done = cascade.after();
      int taken = 0;
      for (ListEntry entry : children.getOrDefault(AWAITED_BY + parent, List.of())) {
        if (taken++ == share || busy.contains(entry.id()) || !hasRoomFor(entry.id())) {
          left.add(new Cascade(parent, cascade.succeeded(), done));
          break;
        }
        done = entry.id();
        JobRow child = cache.get(entry.id());
        if (child == null
            || gone.contains(parent)
            || (cascade.succeeded() && !names(child, parent))) {
          obsolete.add(entry);
        }
        if (cascade.succeeded()) {
          obsolete.add(need(entry.id(), parent));
          candidates.add(entry.id());
        } else if (child != null && child.isWaiting()) {
          cache.cancel(child);
        }
      }
    }
    unit.tx.removeEntries(obsolete);
    Cascade.defer(unit, left);
    release(candidates);
  }

  private boolean hasRoomFor(long child) {
    JobRow row = cache.get(child);
    return row == null || unit.hasRoomFor(row);
  }

  private void release(Set<Long> children) {
    Set<String> stillWaiting = unit.listsInUse(children.stream().map(id -> NEEDS + id).toList());
    for (long id : children) {
      JobRow child = cache.get(id);
      if (child != null
          && child.isWaiting()
          && child.notes().has(Mark.NEEDS_JOBS)
          && !stillWaiting.contains(NEEDS + id)) {
        cache.release(child);
      }
    }
  }

  /** By the name of each job's list, the parents that it still needs. */
  static Map<String, List<ListEntry>> needsOf(UnitOfWork unit, List<JobRow> children) {
    return unit.entries(
        children.stream()
            .filter(row -> !row.options().afterIds().isEmpty())
            .map(row -> needsOf(row.id()))
            .toList(),
        Integer.MAX_VALUE);
  }
}
