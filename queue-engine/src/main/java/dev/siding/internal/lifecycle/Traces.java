package dev.siding.internal.lifecycle;

import com.google.common.base.Splitter;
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
  public static final String PREFIX = "trace/";

  /** A key is written again if it is older than this, and removed only when far older. */
  private static final long REFRESH_MICROS = Micros.of(Duration.ofMinutes(10));

  private static final long UNUSED_MICROS = 6 * REFRESH_MICROS;

  private Traces() {}

  static List<String> usedBy(Notes notes) {
    return Splitter.on(' ')
        .omitEmptyStrings()
        .splitToList(notes.saved().getOrDefault(Notes.TRACES, ""));
  }

  static ListEntry use(String hash, long job) {
    return new ListEntry(PREFIX + hash, 0, job);
  }

  /** Returns the names of the keys that it wrote. */
  static Set<String> write(UnitOfWork unit, Map<String, String> framesByHash) {
    if (framesByHash.isEmpty()) {
      return Set.of();
    }
    Map<String, String> wanted = new TreeMap<>();
    framesByHash.forEach((hash, frames) -> wanted.put(PREFIX + hash, frames));
    for (KeyRecord stored : unit.tx.findKeys(wanted.keySet())) {
      if (unit.now() - stored.counter() < REFRESH_MICROS) {
        wanted.remove(stored.name());
      }
    }
    unit.tx.putKeys(
        wanted.entrySet().stream()
            .map(entry -> new KeyRecord(entry.getKey(), unit.now(), 0, entry.getValue()))
            .toList());
    return wanted.keySet();
  }

  /** The frames of those hashes that are still stored. */
  static Map<String, String> read(StoreReader reader, Set<String> hashes) {
    return hashes.isEmpty()
        ? Map.of()
        : reader.findKeys(hashes.stream().map(PREFIX::concat).toList()).stream()
            .collect(
                Collectors.toMap(key -> key.name().substring(PREFIX.length()), KeyRecord::text));
  }

  /** Whether no error has been written with this key for a long time. */
  public static boolean isOld(KeyRecord key, long now) {
    return now - key.counter() > UNUSED_MICROS;
  }
}
