package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Jobs that wait for others to succeed. Each wait is two links, one from either side, and a mark on
 * the awaited job, so that a job which nobody awaits ends without a look for them.
 */
final class Dependencies {
  private static final String NEEDS = "needs/";
  private static final String AWAITED_BY = "awaited-by/";

  /** How long to leave an awaited row that another transaction holds. */
  private static final Duration BUSY_PAUSE = Duration.ofMillis(50);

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

  private static Link awaitedBy(long parent, long child) {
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
    Set<Long> failedAndGone =
        Tombstones.among(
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
        doomed |=
            parent == null
                ? failedAndGone.contains(need.id())
                : parent.state() == JobState.CANCELLED;
        if (parent == null
            || parent.state() == JobState.SUCCEEDED
            || parent.state() == JobState.CANCELLED) {
          met.add(need);
        } else {
          waits = true;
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

  void ended(List<Row> rows) {
    List<Link> obsolete = new ArrayList<>();
    List<Row> cancelled =
        rows.stream()
            .filter(row -> row.state() == JobState.CANCELLED && !row.options().afterIds().isEmpty())
            .toList();
    Map<String, List<Link>> needs = all(cancelled.stream().map(row -> needsOf(row.id())).toList());
    for (Row child : cancelled) {
      for (Link need : needs.getOrDefault(NEEDS + child.id(), List.of())) {
        obsolete.addAll(List.of(need, awaitedBy(need.id(), child.id())));
      }
    }
    ledger.tx.unlink(obsolete);
    passOn(rows.stream().filter(row -> row.state() != JobState.DEAD).toList());
  }

  /** Releases what waited for those that succeeded, and cancels what waited for the others. */
  void passOn(List<Row> rows) {
    List<Row> parents = rows.stream().filter(row -> row.notes().has(Mark.AWAITED)).toList();
    Map<String, List<Link>> waiting =
        all(parents.stream().map(row -> Link.start(AWAITED_BY + row.id())).toList());
    // Locked first, or two parents that end at once could each leave the release to the other.
    sheet.load(waiting.values().stream().flatMap(List::stream).map(Link::id).toList());
    List<Link> obsolete = new ArrayList<>();
    Set<Long> hopeful = new LinkedHashSet<>();
    for (Row parent : parents) {
      for (Link link : waiting.getOrDefault(AWAITED_BY + parent.id(), List.of())) {
        obsolete.addAll(List.of(link, need(link.id(), parent.id())));
        Row child = sheet.get(link.id());
        if (child != null && child.isWaiting() && parent.state() != JobState.SUCCEEDED) {
          coordination.cancel(child);
        }
        hopeful.add(link.id());
      }
    }
    ledger.tx.unlink(obsolete);
    Map<String, List<Link>> left = read(hopeful.stream().map(Dependencies::needsOf).toList(), 1);
    for (long id : hopeful) {
      Row child = sheet.get(id);
      if (child != null
          && child.isWaiting()
          && child.notes().has(Mark.NEEDS_JOBS)
          && !left.containsKey(NEEDS + id)) {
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
