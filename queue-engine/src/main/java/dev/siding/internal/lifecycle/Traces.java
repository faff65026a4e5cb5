package dev.siding.internal.lifecycle;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.siding.internal.engine.Engine;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Notes;
import dev.siding.internal.store.StoreReader;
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
public final class Traces {
  static final String PREFIX = "trace/";
  private static final int PAGE = 200;

  /** A key is written again if it is older than this, and removed only when far older. */
  private static final long REFRESH_MICROS = Micros.of(Duration.ofMinutes(10));

  private static final long UNUSED_MICROS = 6 * REFRESH_MICROS;

  private final Engine engine;
  private String last = "";

  public Traces(Engine engine) {
    this.engine = engine;
  }

  static List<String> usedBy(Notes notes) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToList(notes.saved().getOrDefault(Notes.TRACES, ""));
  }

  static ListEntry use(String hash, long job) {
    return new ListEntry(PREFIX + hash, 0, job);
  }

  static void write(UnitOfWork unit, Map<String, String> framesByHash) {
    Map<String, String> wanted = new TreeMap<>();
    framesByHash.forEach((hash, frames) -> wanted.put(PREFIX + hash, frames));
    for (KeyRecord stored : unit.tx.findKeys(wanted.keySet())) {
      if (unit.now - stored.counter() < REFRESH_MICROS) {
        wanted.remove(stored.name());
      }
    }
    unit.tx.putKeys(
        wanted.entrySet().stream()
            .map(entry -> new KeyRecord(entry.getKey(), unit.now, 0, entry.getValue()))
            .toList());
    if (unit.engine.history != null) {
      unit.engine.history.tracesWritten(unit, wanted.keySet());
    }
  }

  /** The frames of those hashes that are still stored. */
  static Map<String, String> read(StoreReader reader, Set<String> hashes) {
    return hashes.isEmpty()
        ? Map.of()
        : reader.findKeys(hashes.stream().map(PREFIX::concat).toList()).stream()
            .collect(
                Collectors.toMap(key -> key.name().substring(PREFIX.length()), KeyRecord::text));
  }

  /**
   * Removes what no job uses, a page at a time. Returns whether the next is worth doing at once.
   */
  public boolean prune(long now) {
    List<KeyRecord> keys = engine.store.reader().keys(PREFIX, last, PAGE);
    last = keys.size() < PAGE ? "" : keys.get(PAGE - 1).name();
    List<KeyRecord> old = keys.stream().filter(key -> now - key.counter() > UNUSED_MICROS).toList();
    return !old.isEmpty()
        && engine.write(
            unit -> {
              Set<String> used = unit.listsWithLinks(Lists.transform(old, KeyRecord::name));
              List<KeyRecord> unused =
                  old.stream().filter(key -> !used.contains(key.name())).toList();
              return !unit.tx.tryDeleteKeys(unused).isEmpty() && !last.isEmpty();
            });
  }
}
