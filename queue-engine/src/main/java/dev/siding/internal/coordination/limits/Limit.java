package dev.siding.internal.coordination.limits;

import dev.siding.JobOptions;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a job must get from one limiter: a turn of an ordered key, a slot of a concurrency key, or a
 * permit of a rate key.
 *
 * @param perMicros a rate's window; 0 for the others
 */
public record Limit(String key, int limit, long perMicros) {
  public static final String ORDER = Coordinator.KEY_PREFIX + "order/";
  public static final String CONCURRENCY = Coordinator.KEY_PREFIX + "concurrency/";
  public static final String RATE = Coordinator.KEY_PREFIX + "rate/";

  public static final Comparator<Limit> NARROWEST_FIRST =
      Comparator.comparingDouble(Limit::width).thenComparing(Limit::key);

  public static List<Limit> of(JobOptions options) {
    List<Limit> limits = new ArrayList<>(2);
    options.ordered().forEach(key -> limits.add(new Limit(ORDER + key, 1, 0)));
    options
        .concurrency()
        .forEach((key, limit) -> limits.add(new Limit(CONCURRENCY + key, limit, 0)));
    options
        .rates()
        .forEach(
            (key, rate) ->
                limits.add(new Limit(RATE + key, rate.permits(), Micros.of(rate.per()))));
    // However the options were put together or stored, limits are tried in one order.
    limits.sort(Comparator.comparing(Limit::key));
    return limits;
  }

  public static boolean isLimiterKey(String name) {
    return name.startsWith(ORDER) || name.startsWith(CONCURRENCY) || name.startsWith(RATE);
  }

  public boolean isOrdered() {
    return key.startsWith(ORDER);
  }

  /**
   * A job acquires its limits narrowest first, and keeps each while it waits for the next. So a
   * tenant's backlog waits at the tenant's key, and never fills the slots of a key that all tenants
   * share.
   */
  private double width() {
    return isOrdered() ? -1 : perMicros == 0 ? limit : limit * 1e6 / (double) perMicros;
  }

  /** An ordered job's position is from its push; any other's from when it was last due. */
  public ListEntry entryOf(JobRow row) {
    return new ListEntry(key, isOrdered() ? row.pushed() : row.due(), row.id());
  }
}
