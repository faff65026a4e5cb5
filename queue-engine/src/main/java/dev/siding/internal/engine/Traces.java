package dev.siding.internal.engine;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.siding.internal.store.Catalog;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Link;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The stack frames that errors share. Each set is a key, named by its hash. In a shared store, the
 * list of the same name has the jobs that use it.
 */
final class Traces {
  static final String PREFIX = "trace/";
  private static final int PAGE = 200;

  /** A key is written again if it is older than this, and removed only when far older. */
  private static final long REFRESH_MICROS = Micros.of(Duration.ofMinutes(10));

  private static final long UNUSED_MICROS = 6 * REFRESH_MICROS;

  private final Engine engine;
  private String last = "";

  Traces(Engine engine) {
    this.engine = engine;
  }

  static List<String> usedBy(Notes notes) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToList(notes.saved().getOrDefault(Notes.TRACES, ""));
  }

  static Link use(String hash, long job) {
    return new Link(PREFIX + hash, 0, job);
  }

  static void write(Ledger ledger, Map<String, String> framesByHash) {
    Map<String, String> wanted = new TreeMap<>();
    framesByHash.forEach((hash, frames) -> wanted.put(PREFIX + hash, frames));
    for (Key stored : ledger.tx.peekKeys(wanted.keySet())) {
      if (ledger.now - stored.counter() < REFRESH_MICROS) {
        wanted.remove(stored.name());
      }
    }
    ledger.tx.putKeys(
        wanted.entrySet().stream()
            .map(entry -> new Key(entry.getKey(), ledger.now, 0, entry.getValue()))
            .toList());
    if (ledger.engine.history != null) {
      ledger.engine.history.tracesWritten(ledger, wanted.keySet());
    }
  }

  /** The frames of those hashes that are still stored. */
  static Map<String, String> read(Catalog catalog, Set<String> hashes) {
    return hashes.isEmpty()
        ? Map.of()
        : catalog.findKeys(hashes.stream().map(PREFIX::concat).toList()).stream()
            .collect(Collectors.toMap(key -> key.name().substring(PREFIX.length()), Key::text));
  }

  /**
   * Removes what no job uses, a page at a time. Returns whether the next is worth doing at once.
   */
  boolean prune(long now) {
    List<Key> keys = engine.store.catalog().keys(PREFIX, last, PAGE);
    last = keys.size() < PAGE ? "" : keys.get(PAGE - 1).name();
    List<Key> old = keys.stream().filter(key -> now - key.counter() > UNUSED_MICROS).toList();
    return !old.isEmpty()
        && engine.write(
            ledger -> {
              Set<String> used = ledger.listsWithLinks(Lists.transform(old, Key::name));
              List<Key> unused = old.stream().filter(key -> !used.contains(key.name())).toList();
              return !ledger.tx.dropKeys(unused).isEmpty() && !last.isEmpty();
            });
  }
}
