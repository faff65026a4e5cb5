package dev.siding.internal.engine;

import dev.siding.JobOptions;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Row;
import dev.siding.internal.store.Spec;
import dev.siding.internal.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A job on its way into a store. Its id is made first, so that writing it twice stores it once. */
public record Draft(long id, Spec spec) {
  /** Its first row. */
  public Row row(long now, Store store) {
    JobOptions options = spec.options;
    Optional<Instant> at = options.at();
    long due =
        at.isPresent()
            ? dueAt(at.get(), now, store)
            : Micros.later(now, options.delay().orElse(Duration.ZERO));
    return Row.fresh(id, spec, now, due);
  }

  /** A time in the past gives no head start on jobs that already wait. */
  static long dueAt(Instant at, long now, Store store) {
    long due = Micros.of(at) - store.wallOffset();
    return due > now ? Micros.roundUp(due) : now;
  }

  boolean needsNoDecision() {
    return spec.options.at().isEmpty();
  }
}
