package dev.siding.internal.engine;

import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.store.Key;
import dev.siding.internal.store.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records for a week how a job ended, once its row has left a shared store. A job with neither a
 * row nor a tombstone is lost, or never was. Successes are many, so each is one bit of a key that
 * it shares with neighbouring ids.
 */
final class Tombstones {
  static final Duration KEPT = Duration.ofDays(7);
  static final String PREFIX = "gone/";
  private static final int IDS_PER_KEY = 1024;

  private Tombstones() {}

  static void leave(Ledger ledger, List<Row> removed) {
    List<Key> keys = new ArrayList<>();
    Map<Long, BitSet> successes = new HashMap<>();
    for (Row row : removed) {
      if (row.state() == JobState.SUCCEEDED) {
        successes.computeIfAbsent(group(row.id()), any -> new BitSet()).set(bit(row.id()));
      } else {
        JobState end = row.isWaiting() ? JobState.CANCELLED : row.state();
        keys.add(new Key(PREFIX + row.id(), 0, ledger.now, end.name()));
      }
    }
    if (!successes.isEmpty()) {
      Map<String, Key> stored =
          ledger.lockKeys(successes.keySet().stream().map(Tombstones::groupName).toList());
      successes.forEach(
          (group, bits) -> {
            bits.or(bits(stored.get(groupName(group))));
            keys.add(
                new Key(
                    groupName(group),
                    0,
                    ledger.now,
                    Base64.getEncoder().encodeToString(bits.toByteArray())));
          });
    }
    ledger.tx.putKeys(keys);
  }

  /** How these jobs ended, for those that left word. */
  static Map<Long, JobState> read(
      Function<Collection<String>, List<Key>> reader, Collection<Long> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    Set<String> names = new HashSet<>();
    ids.forEach(id -> Collections.addAll(names, PREFIX + id, groupName(group(id))));
    Map<String, Key> keys = Maps.uniqueIndex(reader.apply(names), Key::name);
    Map<Long, JobState> ends = new HashMap<>();
    for (long id : ids) {
      Key own = keys.get(PREFIX + id);
      if (own != null) {
        ends.put(id, JobState.valueOf(own.text()));
      } else if (bits(keys.get(groupName(group(id)))).get(bit(id))) {
        ends.put(id, JobState.SUCCEEDED);
      }
    }
    return ends;
  }

  /** Those of these jobs, which have no rows, that are known to have succeeded. */
  static Set<Long> succeeded(Ledger ledger, Collection<Long> ids) {
    return Maps.filterValues(read(ledger.tx::peekKeys, ids), end -> end == JobState.SUCCEEDED)
        .keySet();
  }

  private static long group(long id) {
    return id - bit(id);
  }

  private static int bit(long id) {
    return Math.floorMod(id, IDS_PER_KEY);
  }

  private static String groupName(long firstId) {
    return PREFIX + "succeeded/" + firstId;
  }

  private static BitSet bits(@Nullable Key key) {
    return key == null ? new BitSet() : BitSet.valueOf(Base64.getDecoder().decode(key.text()));
  }
}
