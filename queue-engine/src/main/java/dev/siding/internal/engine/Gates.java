package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes.Mark;
import dev.siding.internal.store.Row;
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
final class Gates {
  private static final int MOST_LOADED = 1000;

  private final Ledger ledger;
  private final Worksheet sheet;
  private final Tickets tickets;
  private final Map<String, Gate> gates = new HashMap<>();

  private final Set<Gate> resized = new LinkedHashSet<>();

  /** Gates at which something has changed, so that their first waiter may be able to go on. */
  private Set<Gate> stirred = new LinkedHashSet<>();

  /** Holders to take through their gates again, and those for which that has been done. */
  private final Set<Long> misplaced = new LinkedHashSet<>();

  private final Set<Long> retaken = new HashSet<>();

  /** When each job was claimed that is coming back without having started. */
  private final Map<Long, Long> unstarted = new HashMap<>();

  Gates(Ledger ledger, Worksheet sheet) {
    this.ledger = ledger;
    this.sheet = sheet;
    this.tickets = new Tickets(ledger.tx);
  }

  private List<Pass> passesOf(Row row) {
    return ledger.engine.driver.runsAtOnce() ? List.of() : Pass.of(row.options());
  }

  Set<String> notYetLocked(List<Row> rows) {
    Set<String> names = new HashSet<>();
    for (Row row : rows) {
      for (Pass pass : passesOf(row)) {
        if (!gates.containsKey(pass.gate())) {
          names.add(pass.gate());
        }
      }
    }
    return names;
  }

  void locked(Set<String> names, Map<String, Key> keys) {
    names.forEach(name -> gates.put(name, new Gate(name, keys.get(name))));
  }

  private void lock(List<Row> rows) {
    Set<String> names = notYetLocked(rows);
    if (!names.isEmpty()) {
      locked(names, ledger.lockKeys(names));
    }
  }

  private Gate gate(Pass pass) {
    return requireNonNull(gates.get(pass.gate()));
  }

  /** Has a claim's permits given back, once its job is followed. */
  void refund(Row claimed) {
    unstarted.put(claimed.id(), claimed.at());
  }

  /** Acts on the new states of these jobs, whose gates are locked. */
  void follow(List<Row> rows) {
    rows.forEach(this::giveUpHolds);
    takeBackExcess();
    readFronts(stirred);
    for (Row row : rows) {
      if (row.isWaiting()) {
        advance(requireNonNull(sheet.get(row.id())));
      }
    }
    while (!stirred.isEmpty()) {
      Set<Gate> round = stirred;
      stirred = new LinkedHashSet<>();
      loadWaiters(round);
      round.forEach(this::open);
      takeBackExcess();
    }
  }

  /** Frees the holds of jobs that are gone, as after rows were deleted by hand. */
  void mend(List<String> names) {
    locked(Set.copyOf(names), ledger.lockKeys(names));
    List<Long> holders =
        gates.values().stream().flatMap(gate -> gate.holders.stream()).distinct().toList();
    Set<Long> live = ledger.idsWhere(holders, row -> !row.state().hasEnded());
    gates.values().forEach(gate -> gate.holders.retainAll(live));
    stirred.addAll(gates.values());
  }

  private void giveUpHolds(Row row) {
    Long claimed = unstarted.remove(row.id());
    for (Pass pass : passesOf(row)) {
      Gate gate = gate(pass);
      if (gate.declare(pass, row.pushed(), sheet.isFresh(row.id()))) {
        resized.add(gate);
      }
      stirred.add(gate);
      if (claimed != null && pass.perMicros() > 0) {
        gate.unstart(claimed, ledger.now);
      }
      if (row.state() == JobState.RUNNING) {
        if (pass.perMicros() > 0) {
          gate.holders.remove(row.id());
          gate.start(ledger.now);
        }
      } else if (row.state().hasEnded()) {
        if (!gate.holders.remove(row.id())) {
          tickets.remove(pass.ticket(row), row.state() == JobState.CANCELLED);
        }
      } else if (pass.isOrdered()) {
        if (!gate.holders.contains(row.id())) {
          tickets.add(pass.ticket(row));
        }
      } else if (row.due() > ledger.now) {
        gate.holders.remove(row.id());
      }
    }
  }

  private void takeBackExcess() {
    List<Gate> round = List.copyOf(resized);
    resized.clear();
    round.forEach(this::takeBackExcess);
  }

  /**
   * Under a lower limit, the latest holders that have not started wait again. One that another
   * transaction holds counts as started.
   */
  private void takeBackExcess(Gate gate) {
    if (gate.room(ledger.now) >= 0) {
      return;
    }
    List<Long> holders = Lists.reverse(List.copyOf(gate.holders));
    Set<Long> running = new HashSet<>(ledger.idsWhere(holders, row -> !row.isWaiting()));
    running.addAll(sheet.tryLoad(holders.stream().filter(id -> !running.contains(id)).toList()));
    for (long id : holders) {
      Row row = running.contains(id) || gate.room(ledger.now) >= 0 ? null : sheet.get(id);
      if (row != null && row.isWaiting()) {
        gate.holders.remove(id);
        advance(row);
      }
    }
  }

  /** Takes a waiting job through as many of its gates as it can pass. */
  private void advance(Row row) {
    if (row.notes().has(Mark.UNATTACHED)) {
      return;
    }
    if (row.notes().has(Mark.NEEDS_JOBS)) {
      sheet.put(row.parked(JobState.BLOCKED, row.due()));
      return;
    }
    if (row.due() > ledger.now && row.state() == JobState.SCHEDULED) {
      return;
    }
    lock(List.of(row));
    List<Pass> passes = new ArrayList<>();
    for (Pass declared : passesOf(row)) {
      if (gate(declared).declare(declared, row.pushed(), false)) {
        resized.add(gate(declared));
        stirred.add(gate(declared));
      }
      passes.add(gate(declared).pass);
    }
    passes.sort(Pass.NARROWEST_FIRST);
    // Ordered keys are taken all at once, or two jobs could each hold one that the other needs.
    boolean passing = passes.stream().filter(Pass::isOrdered).allMatch(pass -> mayPass(row, pass));
    for (Pass pass : passes) {
      Gate gate = gate(pass);
      if (passing && mayPass(row, pass)) {
        if (gate.holders.add(row.id())) {
          tickets.remove(pass.ticket(row), !sheet.isFresh(row.id()));
        }
      } else if (passing) {
        passing = false;
        waitAt(gate, row, passes);
      } else if (!pass.isOrdered()) {
        tickets.remove(pass.ticket(row), !sheet.isFresh(row.id()));
        if (gate.holders.remove(row.id())) {
          stirred.add(gate);
        }
      }
    }
    sheet.put(row.parked(passing ? JobState.READY : JobState.BLOCKED, row.due()));
  }

  private boolean mayPass(Row row, Pass pass) {
    Gate gate = gate(pass);
    if (gate.holders.contains(row.id())) {
      return true;
    }
    if (gate.room(ledger.now) <= 0) {
      return false;
    }
    Link first = tickets.first(gate.name);
    return first == null || first.compareTo(pass.ticket(row)) >= 0;
  }

  private void waitAt(Gate gate, Row row, List<Pass> passes) {
    tickets.add(gate.pass.ticket(row));
    stirred.add(gate);
    if (!passes.get(0).equals(gate.pass) && passes.stream().anyMatch(pass -> gate(pass).resized)) {
      // Its holders may have come by the old widths, and be waiting for a gate that this job holds.
      misplaced.addAll(gate.holders);
    }
  }

  private void retakeMisplaced() {
    List<Long> ids = misplaced.stream().filter(retaken::add).toList();
    misplaced.clear();
    Set<Long> blocked =
        ledger.idsWhere(
            ids, row -> row.state() == JobState.BLOCKED || row.state() == JobState.SCHEDULED);
    for (long id : ids) {
      Row row = blocked.contains(id) && !isLocked(id) ? sheet.get(id) : null;
      if (row != null && row.isWaiting()) {
        advance(row);
      }
    }
  }

  /** A lock that outlasts a few tries is a caller's, and may be held for long. */
  private boolean isLocked(long id) {
    return ledger.impatient && !sheet.tryLoad(List.of(id)).isEmpty();
  }

  private void readFronts(Collection<Gate> some) {
    Map<String, Integer> wanted = new HashMap<>();
    for (Gate gate : some) {
      int room = gate.room(ledger.now);
      if (room > 0 || gate.pass.perMicros() > 0) {
        wanted.put(gate.name, Math.max(0, Math.min(room, MOST_LOADED)) + 1);
      }
    }
    tickets.read(wanted);
  }

  private void loadWaiters(Collection<Gate> some) {
    retakeMisplaced();
    readFronts(some);
    List<Long> ids = new ArrayList<>();
    for (Gate gate : some) {
      tickets
          .peek(gate.name, Math.max(0, Math.min(gate.room(ledger.now), MOST_LOADED)))
          .forEach(ticket -> ids.add(ticket.id()));
    }
    Set<Long> busy = sheet.tryLoad(ids);
    ids.removeAll(busy);
    lock(ids.stream().map(sheet::get).filter(Objects::nonNull).toList());
  }

  private void open(Gate gate) {
    for (int passed = 0; gate.room(ledger.now) > 0; passed++) {
      if (passed == MOST_LOADED) {
        stirred.add(gate);
        return;
      }
      Row first = firstWaiter(gate);
      if (first == null) {
        return;
      }
      advance(first);
      if (gate.pass.ticket(first).equals(tickets.first(gate.name))) {
        // It waits for something else, and keeps its place.
        break;
      }
    }
    OptionalLong permit = gate.room(ledger.now) <= 0 ? gate.nextPermit() : OptionalLong.empty();
    Row first = permit.isPresent() ? firstWaiter(gate) : null;
    if (first != null) {
      // Its falling due is the gate's alarm clock.
      sheet.put(first.parked(JobState.SCHEDULED, Micros.roundUp(permit.getAsLong())));
    }
  }

  /** Drops tickets whose jobs have moved on. */
  private @Nullable Row firstWaiter(Gate gate) {
    for (Link ticket = tickets.first(gate.name);
        ticket != null;
        ticket = tickets.first(gate.name)) {
      if (isLocked(ticket.id())) {
        PendingWork.leave(ledger, gate.name);
        return null;
      }
      Row row = sheet.get(ticket.id());
      if (row != null
          && row.isWaiting()
          && !gate.holders.contains(row.id())
          && gate.pass.ticket(row).equals(ticket)) {
        return row;
      }
      tickets.remove(ticket, true);
    }
    return null;
  }

  void flush() {
    List<Key> changed = new ArrayList<>();
    List<String> unused = new ArrayList<>();
    for (Gate gate : gates.values()) {
      if (!gate.isUnused(ledger.now) || (!gate.pass.isOrdered() && tickets.mayHaveAny(gate.name))) {
        gate.changedKey().ifPresent(changed::add);
      } else if (gate.isStored()) {
        unused.add(gate.name);
      }
    }
    ledger.tx.putKeys(changed);
    ledger.tx.deleteKeys(unused);
    tickets.flush();
  }
}
