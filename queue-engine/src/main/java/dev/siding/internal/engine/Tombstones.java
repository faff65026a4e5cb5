package dev.siding.internal.engine;

import dev.siding.JobState;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Row;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Lets a handle know how a job ended once its row has left a shared store. A job that succeeded
 * leaves nothing behind, and any other leaves a key for a week.
 */
final class Tombstones {
  static final Duration KEPT = Duration.ofDays(7);
  static final String PREFIX = "gone/";

  private Tombstones() {}

  static void leave(Ledger ledger, List<Row> removed) {
    List<Key> keys =
        removed.stream()
            .filter(row -> row.state() != JobState.SUCCEEDED)
            .map(
                row ->
                    new Key(
                        name(row.id()),
                        0,
                        ledger.now,
                        (row.isWaiting() ? JobState.CANCELLED : row.state()).name()))
            .toList();
    if (!keys.isEmpty()) {
      ledger.tx.putKeys(keys);
    }
  }

  /** How a job ended that had a row less than {@link #KEPT} ago, and has none now. */
  static JobState endOf(Catalog catalog, long id) {
    return catalog.findKeys(List.of(name(id))).stream()
        .findFirst()
        .map(key -> JobState.valueOf(key.text()))
        .orElse(JobState.SUCCEEDED);
  }

  private static String name(long id) {
    return PREFIX + id;
  }

  /** Those of these jobs, which have no rows, that did not succeed. */
  static Set<Long> among(Ledger ledger, List<Long> ids) {
    Set<String> found =
        ledger.tx.peekKeys(ids.stream().map(Tombstones::name).toList()).stream()
            .map(Key::name)
            .collect(Collectors.toSet());
    return ids.stream().filter(id -> found.contains(name(id))).collect(Collectors.toSet());
  }
}
