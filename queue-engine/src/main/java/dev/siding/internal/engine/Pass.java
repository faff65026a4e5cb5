package dev.siding.internal.engine;

import dev.siding.JobOptions;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a job must get at one gate: a turn of an ordered key, a slot of a concurrency key, or a
 * permit of a rate key.
 *
 * @param perMicros a rate's window; 0 for the others
 */
record Pass(String gate, int limit, long perMicros) {
  static final String ORDER = Upkeep.PREFIX + "order/";
  static final String CONCURRENCY = Upkeep.PREFIX + "concurrency/";
  static final String RATE = Upkeep.PREFIX + "rate/";

  static final Comparator<Pass> NARROWEST_FIRST =
      Comparator.comparingDouble(Pass::width).thenComparing(Pass::gate);

  static List<Pass> of(JobOptions options) {
    List<Pass> passes = new ArrayList<>(2);
    options.ordered().forEach(key -> passes.add(new Pass(ORDER + key, 1, 0)));
    options
        .concurrency()
        .forEach((key, limit) -> passes.add(new Pass(CONCURRENCY + key, limit, 0)));
    options
        .rates()
        .forEach(
            (key, rate) -> passes.add(new Pass(RATE + key, rate.permits(), Micros.of(rate.per()))));
    // However the options were put together or stored, gates are tried in one order.
    passes.sort(Comparator.comparing(Pass::gate));
    return passes;
  }

  static boolean isGate(String name) {
    return name.startsWith(ORDER) || name.startsWith(CONCURRENCY) || name.startsWith(RATE);
  }

  boolean isOrdered() {
    return gate.startsWith(ORDER);
  }

  /**
   * A job takes its gates narrowest first, and keeps each while it waits for the next. So a
   * tenant's backlog waits at the tenant's key, and never fills the slots of a key that all tenants
   * share.
   */
  private double width() {
    return isOrdered() ? -1 : perMicros == 0 ? limit : limit * 1e6 / (double) perMicros;
  }

  /** An ordered job's place is from its push; any other's from when it was last due. */
  Link ticket(Row row) {
    return new Link(gate, isOrdered() ? row.pushed() : row.due(), row.id());
  }
}
