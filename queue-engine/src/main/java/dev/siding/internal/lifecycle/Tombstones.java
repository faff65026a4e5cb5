package dev.siding.internal.lifecycle;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.siding.JobState;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records for a week how a job ended, once its row has left a shared store. A job with neither a
 * row nor a tombstone is lost, or never was. A week of rows would outweigh a day of history, so
 * each is one bit of a key that it shares with the neighbouring ids that ended alike.
 */
public final class Tombstones {
  public static final Duration KEPT = Duration.ofDays(7);
  public static final String PREFIX = "gone/";
  private static final int IDS_PER_KEY = 1024;

  private static final ImmutableList<JobState> ENDS =
      ImmutableList.of(JobState.DEAD, JobState.CANCELLED, JobState.SUCCEEDED);

  private Tombstones() {}

  static void leave(UnitOfWork unit, List<JobRow> removed) {
    if (removed.isEmpty()) {
      return;
    }
    Map<String, BitSet> groups = new HashMap<>();
    for (JobRow row : removed) {
      JobState end = row.isWaiting() ? JobState.CANCELLED : row.state();
      groups.computeIfAbsent(groupName(end, row.id()), any -> new BitSet()).set(bit(row.id()));
    }
    Map<String, KeyRecord> stored = unit.lockKeys(groups.keySet());
    List<KeyRecord> keys = new ArrayList<>();
    groups.forEach(
        (name, bits) -> {
          bits.or(bits(stored.get(name)));
          keys.add(
              new KeyRecord(
                  name, 0, unit.now(), Base64.getEncoder().encodeToString(bits.toByteArray())));
        });
    unit.tx.putKeys(keys);
  }

  /** How these jobs ended, for those that left word. */
  public static Map<Long, JobState> read(
      Function<Collection<String>, List<KeyRecord>> reader, Collection<Long> ids) {
    if (ids.isEmpty()) {
      return Map.of();
    }
    Set<String> names = new HashSet<>();
    for (long id : ids) {
      // Format 1 left a key for each job that did not succeed.
      names.add(PREFIX + id);
      ENDS.forEach(end -> names.add(groupName(end, id)));
    }
    Map<String, KeyRecord> keys = Maps.uniqueIndex(reader.apply(names), KeyRecord::name);
    Map<Long, JobState> ends = new HashMap<>();
    for (long id : ids) {
      KeyRecord own = keys.get(PREFIX + id);
      if (own != null) {
        ends.put(id, JobState.valueOf(own.text()));
      }
      ENDS.stream()
          .filter(end -> bits(keys.get(groupName(end, id))).get(bit(id)))
          .forEach(end -> ends.putIfAbsent(id, end));
    }
    return ends;
  }

  /** Those of these jobs, which have no rows, that are known to have succeeded. */
  public static Set<Long> succeeded(UnitOfWork unit, Collection<Long> ids) {
    return Maps.filterValues(read(unit.tx::findKeys, ids), end -> end == JobState.SUCCEEDED)
        .keySet();
  }

  private static int bit(long id) {
    return Math.floorMod(id, IDS_PER_KEY);
  }

  private static String groupName(JobState end, long id) {
    return PREFIX + Ascii.toLowerCase(end.name()) + "/" + (id - bit(id));
  }

  private static BitSet bits(@Nullable KeyRecord key) {
    return key == null ? new BitSet() : BitSet.valueOf(Base64.getDecoder().decode(key.text()));
  }
}
