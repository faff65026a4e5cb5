package dev.siding.internal.maintenance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.coordination.batches.BatchCounts;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.KeyRecord;
import java.util.List;

/**
 * Goes round the keys of gates, unique jobs and batches, a page at a time. It removes those whose
 * jobs are gone, and moves on whatever a caller's transaction held up and then rolled back.
 */
public final class OrphanKeyCleaner {
  public static final String PREFIX = "key/";

  private static final int PAGE = 500;

  private final Engine engine;
  private String last = "";

  public OrphanKeyCleaner(Engine engine) {
    this.engine = engine;
  }

  /** Returns whether the next page is worth doing at once. */
  @CanIgnoreReturnValue
  public boolean step() {
    List<KeyRecord> keys = engine.store.reader().keys(PREFIX, last, PAGE);
    last = keys.size() < PAGE ? "" : keys.get(PAGE - 1).name();
    if (keys.isEmpty()) {
      return false;
    }
    List<String> gates = keys.stream().map(KeyRecord::name).filter(Limit::isLimiterKey).toList();
    int removed =
        engine.write(
            unit -> {
              int dropped =
                  UniqueKeys.sweep(
                      unit,
                      keys.stream()
                          .filter(
                              key ->
                                  key.name().startsWith(UniqueKeys.UNIQUE)
                                      || key.name().startsWith(UniqueKeys.COALESCE))
                          .toList());
              if (!gates.isEmpty()) {
                unit.coordination().limiters.recheck(gates);
              }
              for (KeyRecord key : keys) {
                if (key.name().startsWith(BatchCounts.PREFIX)
                    && !BatchCounts.of(key).closed
                    && BatchCounts.of(key).progress().pending() == 0) {
                  unit.coordination().batches.touch(key.name());
                }
              }
              unit.followUp();
              return dropped + gates.size() - unit.tx.findKeys(gates).size();
            });
    return removed > 0 && !last.isEmpty();
  }
}
