package dev.siding.internal.maintenance;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.coordination.Coordination;
import dev.siding.internal.coordination.batches.BatchCounts;
import dev.siding.internal.coordination.limits.Limit;
import dev.siding.internal.coordination.unique.UniqueKeys;
import dev.siding.internal.lifecycle.Coordinator;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.UnitOfWork;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.StoreReader;
import java.util.List;

/**
 * Goes round the keys of limits, unique jobs and batches, a page at a time. It removes those whose
 * jobs are gone, and moves on whatever a caller's transaction held up and then rolled back.
 */
final class OrphanKeyCleaner {
  private static final int PAGE = 500;

  private final Pager<KeyRecord> pager;

  OrphanKeyCleaner(StoreReader reader) {
    pager = Pager.ofKeys(reader, Coordinator.KEY_PREFIX, PAGE);
  }

  List<KeyRecord> nextPage() {
    return pager.next();
  }

  /** Cleans one page. Returns whether the next is worth doing at once. */
  boolean step(JobRepository repository) {
    List<KeyRecord> keys = nextPage();
    return !keys.isEmpty() && repository.write(unit -> clean(unit, keys)) > 0 && pager.hasMore();
  }

  /** Returns how many of the keys it removed. */
  @CanIgnoreReturnValue
  static int clean(UnitOfWork unit, List<KeyRecord> keys) {
    int removed =
        UniqueKeys.sweep(
            unit, keys.stream().filter(key -> UniqueKeys.isUniqueKey(key.name())).toList());
    List<String> limiters = keys.stream().map(KeyRecord::name).filter(Limit::isLimiterKey).toList();
    if (!limiters.isEmpty()) {
      Coordination.of(unit).limiters.recheck(limiters);
    }
    for (KeyRecord key : keys) {
      if (key.name().startsWith(BatchCounts.PREFIX)
          && !BatchCounts.of(key).closed
          && BatchCounts.of(key).progress().pending() == 0) {
        Coordination.of(unit).batches.touch(key.name());
      }
    }
    unit.followUp();
    return removed + limiters.size() - unit.tx.findKeys(limiters).size();
  }
}
