package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.SharedStore;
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
 * <p>A caller's transaction cannot lock a batch's key, since workers need it. It locks the batch's
 * door instead, and leaves a link for each member until a worker counts it. A batch ends by taking
 * its door away, which passes over a door that is held.
 */
final class Batches {
  private static final String DOOR = "batch-door/";
  private static final String JOINING = "joining/";

  /** The list of batches that nothing more can happen to, oldest first. */
  private static final String FINISHED = "finished-batches";

  static final Link FIRST_FINISHED = Link.start(FINISHED);

  /**
   * All batches, as people want to see them: open ones first, then ended ones, each newest first.
   */
  static final Link FIRST_SHOWN = Link.start("batches");

  private static final int KEPT_IN_MEMORY = 1000;

  private final Ledger ledger;
  private final Coordination coordination;
  private final Map<String, Optional<Tally>> tallies = new HashMap<>();
  private final Set<Tally> touched = new LinkedHashSet<>();

  private boolean closedAny;

  Batches(Ledger ledger, Coordination coordination) {
    this.ledger = ledger;
    this.coordination = coordination;
  }

  private static Optional<String> nameOf(Row row) {
    return row.notes().has(Mark.CALLBACK)
        ? Optional.empty()
        : row.options().batch().map(Tally.PREFIX::concat);
  }

  static Key door(Object batch) {
    return new Key(DOOR + batch, 0, 0, "");
  }

  static Link joining(Row member) {
    return new Link(JOINING + member.options().batch().orElseThrow(), 0, member.id());
  }

  /** Whether a callback waits for this dead job to be retried. Locks nothing. */
  static boolean awaitsRetryOf(Ledger ledger, Row dead) {
    return ledger.tx.peekKeys(nameOf(dead).stream().toList()).stream()
        .anyMatch(key -> Tally.of(key).onSuccess != 0);
  }

  Set<String> notYetLocked(List<Row> rows) {
    Set<String> names = new HashSet<>();
    rows.forEach(
        row -> nameOf(row).filter(name -> !tallies.containsKey(name)).ifPresent(names::add));
    return names;
  }

  void locked(Set<String> names, Map<String, Key> keys) {
    names.forEach(name -> tallies.put(name, Optional.ofNullable(keys.get(name)).map(Tally::of)));
  }

  /** A batch that this transaction makes, and so need not lock. */
  void created(Tally tally) {
    tallies.put(Tally.PREFIX + tally.id, Optional.of(tally));
    touched.add(tally);
    ledger.tx.link(List.of(shownOpen(tally)));
  }

  private static Link shownOpen(Tally tally) {
    return new Link(FIRST_SHOWN.name(), -tally.pushed - 1, tally.id);
  }

  private static Link shownEnded(Tally tally) {
    return new Link(FIRST_SHOWN.name(), Long.MAX_VALUE - tally.pushed, tally.id);
  }

  /** Locks a batch, and has it looked at again. Empty once it has been pruned. */
  @CanIgnoreReturnValue
  Optional<Tally> touch(String name) {
    if (!tallies.containsKey(name)) {
      locked(Set.of(name), ledger.lockKeys(List.of(name)));
    }
    Optional<Tally> tally = requireNonNull(tallies.get(name));
    tally.ifPresent(touched::add);
    return tally;
  }

  /** Counts members that a caller's transaction added. */
  void join(List<Row> arrivals) {
    List<Link> counted = new ArrayList<>();
    for (Row arrival : arrivals) {
      if (arrival.notes().has(Mark.JOINING)) {
        nameOf(arrival).flatMap(this::touch).ifPresent(tally -> tally.total++);
        counted.add(joining(arrival));
        coordination.sheet.put(arrival.noting(arrival.notes().with(Mark.JOINING, false)));
      }
    }
    ledger.tx.unlink(counted);
  }

  /** A member that had ended is to run again, or with {@code deleted}, never will. */
  void revoke(Row member, boolean deleted) {
    nameOf(member)
        .flatMap(this::touch)
        .ifPresent(
            tally -> {
              tally.count(member.state(), -1);
              tally.cancelled += deleted ? 1 : 0;
              if (!deleted && tally.closed) {
                // It may add jobs when it runs again.
                tally.closed = false;
                ledger.tx.putKeys(List.of(door(tally.id)));
              }
            });
  }

  /**
   * Whether this is a callback that has never been let go, of a batch with members still to end.
   */
  boolean isEarly(Row row) {
    return row.notes().has(Mark.CALLBACK)
        && row.notes().has(Mark.NEEDS_JOBS)
        && row.options()
            .batch()
            .flatMap(id -> touch(Tally.PREFIX + id))
            .filter(tally -> tally.progress().pending() > 0)
            .isPresent();
  }

  void ended(List<Row> rows) {
    rows.forEach(
        row -> nameOf(row).flatMap(this::touch).ifPresent(tally -> tally.count(row.state(), 1)));
    for (Tally tally : touched) {
      if (tally.cancelled > 0) {
        tally.onSuccess = callBack(tally.onSuccess, coordination::cancel);
      }
      if (tally.progress().pending() == 0 && (tally.closed || close(tally))) {
        if (tally.dead == 0) {
          tally.onSuccess = callBack(tally.onSuccess, coordination::release);
        }
        tally.onEnd = callBack(tally.onEnd, coordination::release);
      }
    }
  }

  private boolean close(Tally tally) {
    if (ledger.tx.dropKeys(List.of(door(tally.id))).isEmpty()) {
      // Nobody says if the caller who holds it rolls back.
      PendingWork.leave(ledger, Tally.PREFIX + tally.id);
      return false;
    }
    if (!ledger.tx.links(Map.of(Link.start(JOINING + tally.id), 1)).isEmpty()) {
      ledger.tx.putKeys(List.of(door(tally.id)));
      return false;
    }
    tally.closed = true;
    ledger.tx.unlink(List.of(shownOpen(tally)));
    ledger.tx.link(List.of(new Link(FINISHED, ledger.now, tally.id), shownEnded(tally)));
    closedAny = true;
    return true;
  }

  /** Returns 0, for the tally to forget the callback by. */
  private long callBack(long id, Consumer<Row> action) {
    Row callback = id == 0 ? null : coordination.sheet.get(id);
    if (callback != null && callback.isWaiting() && callback.notes().has(Mark.NEEDS_JOBS)) {
      action.accept(callback);
    }
    return 0;
  }

  void flush() {
    ledger.tx.putKeys(touched.stream().map(Tally::toKey).toList());
    if (closedAny
        && !(ledger.engine.store instanceof SharedStore)
        && ledger.engine.closedBatches.incrementAndGet() % 100 == 0) {
      List<Link> finished = ledger.tx.links(Map.of(FIRST_FINISHED, Integer.MAX_VALUE));
      prune(ledger, finished.subList(0, Math.max(0, finished.size() - KEPT_IN_MEMORY)));
    }
  }

  /** Forgets batches that ended by this time. Returns how many it looked at. */
  static int pruneUntil(Ledger ledger, long until, int limit) {
    List<Link> old =
        ledger.tx.links(Map.of(FIRST_FINISHED, limit)).stream()
            .filter(link -> link.order() <= until)
            .toList();
    prune(ledger, old);
    return old.size();
  }

  /** One whose callback still waits for a dead member goes to the back of the list. */
  private static void prune(Ledger ledger, List<Link> old) {
    if (old.isEmpty()) {
      return;
    }
    Set<String> names =
        old.stream().map(link -> Tally.PREFIX + link.id()).collect(Collectors.toSet());
    Map<Boolean, List<Tally>> waiting =
        Maps.filterKeys(ledger.lockKeys(names), names::contains).values().stream()
            .map(Tally::of)
            // One that was reopened joins the list again when it ends.
            .filter(tally -> tally.closed)
            .collect(Collectors.partitioningBy(tally -> tally.onSuccess != 0));
    ledger.tx.unlink(old);
    ledger.tx.unlink(requireNonNull(waiting.get(false)).stream().map(Batches::shownEnded).toList());
    ledger.tx.deleteKeys(
        requireNonNull(waiting.get(false)).stream().map(tally -> Tally.PREFIX + tally.id).toList());
    ledger.tx.link(
        requireNonNull(waiting.get(true)).stream()
            .map(tally -> new Link(FINISHED, ledger.now, tally.id))
            .toList());
  }
}
