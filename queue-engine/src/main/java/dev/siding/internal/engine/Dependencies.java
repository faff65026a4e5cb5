package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.siding.JobOptions;
import dev.siding.JobState;
import dev.siding.PushException;
import dev.siding.internal.Text;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Jobs that wait for others to succeed. Each wait is two links, one from either side, and a mark on
 * the awaited job, so that a job which nobody awaits ends without a look for them.
 *
 * <p>A child needs its parent until that has succeeded. The parent lists the child until the child
 * has, and is kept for that long. Cancelling removes neither link, since both jobs can be retried.
 */
final class Dependencies {
  private static final String NEEDS = "needs/";
  private static final String AWAITED_BY = "awaited-by/";

  /** How long to leave an awaited row that another transaction holds. */
  private static final Duration BUSY_PAUSE = Duration.ofMillis(50);

  /** The passing on of a job's end to those of its children whose ids come after one. */
  record Cascade(long parent, boolean succeeded, long after) {
    Cascade(Row ended) {
      this(ended.id(), ended.state() == JobState.SUCCEEDED, 0);
    }
  }

  private final Ledger ledger;
  private final Coordination coordination;
  private final Worksheet sheet;

  Dependencies(Ledger ledger, Coordination coordination) {
    this.ledger = ledger;
    this.coordination = coordination;
    this.sheet = coordination.sheet;
  }

  static Link need(long child, long parent) {
    return new Link(NEEDS + child, 0, parent);
  }

  static Link needsOf(long child) {
    return Link.start(NEEDS + child);
  }

  static Link childrenOf(long parent) {
    return Link.start(AWAITED_BY + parent);
  }

  static Link awaitedBy(long parent, long child) {
    return new Link(AWAITED_BY + parent, 0, child);
  }

  static List<Long> parentsOf(JobOptions options) {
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
   * Links new jobs to those they need, which takes locks that their push may not have been able to.
   */
  void attach(List<Row> arrivals) {
    Map<String, List<Link>> needs =
        all(
            arrivals.stream()
                .filter(row -> !row.options().afterIds().isEmpty())
                .map(row -> needsOf(row.id()))
                .toList());
    Set<Long> parents =
        needs.values().stream().flatMap(List::stream).map(Link::id).collect(Collectors.toSet());
    Set<Long> busy = sheet.tryLoad(parents);
    Set<Long> succeededAndGone =
        Tombstones.succeeded(
            ledger,
            parents.stream().filter(id -> !busy.contains(id) && sheet.get(id) == null).toList());
    List<Link> added = new ArrayList<>();
    List<Link> met = new ArrayList<>();
    for (Row arrival : arrivals) {
      Row child = requireNonNull(sheet.get(arrival.id()));
      List<Link> its = needs.getOrDefault(NEEDS + child.id(), List.of());
      if (child.isWaiting() && its.stream().anyMatch(need -> busy.contains(need.id()))) {
        sheet.put(child.parked(JobState.SCHEDULED, Micros.later(ledger.now, BUSY_PAUSE)));
        continue;
      }
      boolean waits = child.notes().has(Mark.CALLBACK) && child.notes().has(Mark.NEEDS_JOBS);
      boolean doomed = false;
      for (Link need : child.isWaiting() ? its : List.<Link>of()) {
        Row parent = sheet.get(need.id());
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
          sheet.put(parent.noting(parent.notes().with(Mark.AWAITED, true)));
          added.add(awaitedBy(parent.id(), child.id()));
        }
      }
      child = child.noting(child.notes().with(Mark.UNATTACHED, false).with(Mark.NEEDS_JOBS, waits));
      sheet.put(
          child.isWaiting()
              ? child.waiting(child.due(), ledger.now, child.attempts(), child.notes())
              : child);
      if (doomed) {
        coordination.cancel(child);
      }
    }
    ledger.tx.unlink(met);
    ledger.tx.link(added);
  }

  /** False for a parent that took the place of a duplicate, which the child cannot look up. */
  private static boolean names(Row child, long parent) {
    return child.options().afterIds().contains(Long.toString(parent));
  }

  void ended(List<Row> rows) {
    List<Link> obsolete = new ArrayList<>();
    List<Cascade> cascades = new ArrayList<>();
    for (Row row : rows) {
      if (row.state() == JobState.SUCCEEDED) {
        parentsOf(row.options()).forEach(parent -> obsolete.add(awaitedBy(parent, row.id())));
      }
      if (row.state() != JobState.DEAD && row.notes().has(Mark.AWAITED)) {
        cascades.add(new Cascade(row));
      }
    }
    ledger.tx.unlink(obsolete);
    passOn(cascades, Set.of());
  }

  /** Removes the links of deleted rows, and cancels what still waited for them. */
  void removed(List<Row> rows) {
    List<Link> obsolete = new ArrayList<>();
    List<Row> children =
        rows.stream()
            .filter(row -> row.state() != JobState.SUCCEEDED && !row.options().afterIds().isEmpty())
            .toList();
    Map<String, List<Link>> needs = all(Lists.transform(children, row -> needsOf(row.id())));
    for (Row child : children) {
      parentsOf(child.options()).forEach(parent -> obsolete.add(awaitedBy(parent, child.id())));
      for (Link need : needs.getOrDefault(NEEDS + child.id(), List.of())) {
        obsolete.addAll(List.of(need, awaitedBy(need.id(), child.id())));
      }
    }
    ledger.tx.unlink(obsolete);
    List<Cascade> cascades =
        rows.stream().filter(row -> row.notes().has(Mark.AWAITED)).map(Cascade::new).toList();
    passOn(cascades, Set.copyOf(Lists.transform(cascades, Cascade::parent)));
  }

  /** Goes on where earlier transactions stopped. */
  void resume(List<Cascade> cascades) {
    Set<Long> parents = Set.copyOf(Lists.transform(cascades, Cascade::parent));
    passOn(cascades, Sets.difference(parents, ledger.idsWhere(parents, any -> true)));
  }

  /**
   * Releases what waited for those that succeeded, and cancels what waited for the others, as far
   * as one transaction may. The rest is left pending.
   */
  private void passOn(List<Cascade> cascades, Set<Long> gone) {
    if (cascades.isEmpty()) {
      return;
    }
    if (ledger.dependentsLeft <= 0 || ledger.levelsLeft-- <= 0) {
      PendingWork.leave(ledger, cascades);
      return;
    }
    int share = Math.max(2, ledger.dependentsLeft / cascades.size());
    Map<Long, Cascade> byParent = new LinkedHashMap<>();
    List<Cascade> left = new ArrayList<>();
    for (Cascade cascade : cascades) {
      if (byParent.putIfAbsent(cascade.parent(), cascade) != null) {
        left.add(cascade);
      }
    }
    Map<String, List<Link>> children =
        read(
            byParent.values().stream()
                .map(cascade -> awaitedBy(cascade.parent(), cascade.after()))
                .toList(),
            share + 1);
    List<Long> ids =
        children.values().stream().flatMap(its -> its.stream().limit(share)).map(Link::id).toList();
    ledger.dependentsLeft -= ids.size();
    // Locked first, or two parents that end at once could each leave the release to the other.
    Set<Long> busy = sheet.tryLoad(ids);
    List<Link> obsolete = new ArrayList<>();
    Set<Long> hopeful = new LinkedHashSet<>();
    for (Cascade cascade : byParent.values()) {
      long parent = cascade.parent();
      long done = cascade.after();
      int taken = 0;
      for (Link link : children.getOrDefault(AWAITED_BY + parent, List.of())) {
        if (taken++ == share || busy.contains(link.id()) || !hasRoomFor(link.id())) {
          left.add(new Cascade(parent, cascade.succeeded(), done));
          break;
        }
        done = link.id();
        Row child = sheet.get(link.id());
        if (child == null
            || gone.contains(parent)
            || (cascade.succeeded() && !names(child, parent))) {
          obsolete.add(link);
        }
        if (cascade.succeeded()) {
          obsolete.add(need(link.id(), parent));
          hopeful.add(link.id());
        } else if (child != null && child.isWaiting()) {
          coordination.cancel(child);
        }
      }
    }
    ledger.tx.unlink(obsolete);
    PendingWork.leave(ledger, left);
    release(hopeful);
  }

  private boolean hasRoomFor(long child) {
    Row row = sheet.get(child);
    return row == null || ledger.hasRoomFor(row);
  }

  private void release(Set<Long> children) {
    Set<String> needy = ledger.listsWithLinks(children.stream().map(id -> NEEDS + id).toList());
    for (long id : children) {
      Row child = sheet.get(id);
      if (child != null
          && child.isWaiting()
          && child.notes().has(Mark.NEEDS_JOBS)
          && !needy.contains(NEEDS + id)) {
        coordination.release(child);
      }
    }
  }

  private Map<String, List<Link>> all(List<Link> starts) {
    return read(starts, Integer.MAX_VALUE);
  }

  private Map<String, List<Link>> read(List<Link> starts, int limit) {
    return starts.isEmpty()
        ? Map.of()
        : ledger.tx.links(Maps.toMap(starts, start -> limit)).stream()
            .collect(Collectors.groupingBy(Link::name));
  }
}
