package dev.siding.internal.engine;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.Text;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.Row;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** Says which key or job another waits for. */
record WhyBlocked(Catalog catalog, long now) {
  private static final int MOST_NAMED = 5;
  private static final int MOST_READ = 30;

  /** Empty if it waits for nothing but its time, or a worker's first look. */
  Optional<String> of(Row row) {
    if (row.notes().has(Notes.Mark.NEEDS_JOBS)) {
      return Optional.of(row.notes().has(Notes.Mark.CALLBACK) ? batch(row) : parents(row));
    }
    List<Pass> passes = Pass.of(row.options());
    if (row.due() > now || passes.isEmpty()) {
      return Optional.empty();
    }
    Map<String, Key> keys =
        Maps.uniqueIndex(catalog.findKeys(passes.stream().map(Pass::gate).toList()), Key::name);
    return passes.stream()
        .map(pass -> new Gate(pass.gate(), keys.get(pass.gate())))
        .filter(gate -> !gate.holders.contains(row.id()))
        .sorted(Comparator.comparing(gate -> gate.pass, Pass.NARROWEST_FIRST))
        .flatMap(gate -> gate(gate, row).stream())
        .findFirst();
  }

  private Optional<String> gate(Gate gate, Row row) {
    if (gate.room(now) > 0) {
      return catalog.links(Link.start(gate.name), 1).stream()
          .filter(first -> first.id() != row.id())
          .findFirst()
          .map(first -> "waits for " + gate.title() + ", behind job " + first.id());
    }
    OptionalLong permit = gate.nextPermit();
    if (permit.isPresent()) {
      return Optional.of(
          "waits for %s, which allows %d in %s; the next permit comes in %s"
              .formatted(
                  gate.title(),
                  gate.pass.limit(),
                  Text.duration(Micros.duration(gate.pass.perMicros())),
                  Text.duration(Micros.duration(permit.getAsLong() - now))));
    }
    return Optional.of(
        "waits for "
            + gate.title()
            + ", which is "
            + (gate.pass.isOrdered() ? "" : "full at " + gate.pass.limit() + ", ")
            + "held by "
            + jobs(gate.holders));
  }

  private String parents(Row row) {
    List<Long> needed =
        catalog.links(Dependencies.needsOf(row.id()), MOST_NAMED + 1).stream()
            .map(Link::id)
            .toList();
    List<Long> dead =
        needed.stream().filter(id -> stateOf(id).equals(Optional.of(JobState.DEAD))).toList();
    for (long id : needed) {
      JobState state = stateOf(id).orElse(null);
      if (state == JobState.SUCCEEDED
          || !catalog.findKeys(List.of(PendingWork.cancelOf(id))).isEmpty()) {
        return "runs after job "
            + id
            + ", which has ended, and whose dependents are being moved on";
      }
      if (state == null) {
        return "waits for job " + id + ", which the store no longer has; cancel or delete this one";
      }
    }
    return dead.isEmpty()
        ? "waits for " + jobs(needed) + " to succeed"
        : "waits for the dead " + jobs(dead) + "; retry that to go on";
  }

  /** Which of the jobs that a cancelled one runs after keeps it from being retried. */
  Optional<String> retryBarredBy(Row cancelled) {
    if (!catalog.findKeys(List.of(PendingWork.cancelOf(cancelled.id()))).isEmpty()) {
      return Optional.of(", and can be retried once all its dependents have been");
    }
    for (Link need : catalog.links(Dependencies.needsOf(cancelled.id()), MOST_READ)) {
      Optional<JobState> state = stateOf(need.id());
      if (state.isEmpty()) {
        return Optional.of(
            ", and cannot be retried: it runs after job "
                + need.id()
                + ", which was deleted or pruned before it succeeded");
      }
      if (state.get() == JobState.CANCELLED) {
        return Optional.of(
            ", and runs after job " + need.id() + ", which was cancelled too; retry that first");
      }
    }
    return Optional.empty();
  }

  private Optional<JobState> stateOf(long id) {
    return catalog
        .find(id)
        .map(Row::state)
        .or(
            () ->
                Optional.ofNullable(Tombstones.read(catalog::findKeys, List.of(id)).get(id))
                    .filter(JobState.SUCCEEDED::equals));
  }

  private String batch(Row row) {
    String id = row.options().batch().orElseThrow();
    return "waits for batch "
        + id
        + catalog.findKeys(List.of(Tally.PREFIX + id)).stream()
            .map(key -> Tally.of(key).progress())
            .map(
                progress ->
                    ", of whose %d jobs %d have not ended and %d are dead"
                        .formatted(progress.total(), progress.pending(), progress.dead()))
            .collect(Collectors.joining());
  }

  private static String jobs(Collection<Long> ids) {
    return (ids.size() == 1 ? "job " : "jobs ")
        + Joiner.on(", ").join(Iterables.limit(ids, MOST_NAMED))
        + (ids.size() > MOST_NAMED ? " and more" : "");
  }
}
