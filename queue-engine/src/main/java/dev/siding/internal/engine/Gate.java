package dev.siding.internal.engine;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.Key;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One ordered, concurrency or rate key. Its key lists the jobs that hold it, and changes only in
 * the transaction that changes those jobs, so no permit can leak or expire. Those that wait are
 * links.
 */
final class Gate {
  /** More starts than this are merged into later ones, which can only slow the rate. */
  private static final int MOST_STARTS = 64;

  /** A rate's permits are handed out this many ahead of their jobs' starts, at most. */
  private static final int MOST_RESERVED = 500;

  final String name;
  final Set<Long> holders = new LinkedHashSet<>();

  /** The limit, as the newest job to declare one had it. */
  Pass pass;

  /** Whether the limit has changed, so that jobs may have taken their gates in different orders. */
  boolean resized;

  private final @Nullable Key stored;
  private long declared;

  /** For a rate: how many jobs started at each time within the window. */
  private final NavigableMap<Long, Integer> starts = new TreeMap<>();

  /** The key's text is four lines: window, resized, holders and starts. */
  Gate(String name, @Nullable Key key) {
    this.name = name;
    this.stored = key;
    if (key == null) {
      pass = new Pass(name, 1, 0);
      declared = Long.MIN_VALUE;
      return;
    }
    List<String> lines = Splitter.on('\n').splitToList(key.text());
    Splitter words = Splitter.on(' ').omitEmptyStrings();
    pass = new Pass(name, (int) key.counter(), Long.parseLong(lines.get(0)));
    declared = key.time();
    resized = !lines.get(1).isEmpty();
    words.split(lines.get(2)).forEach(id -> holders.add(Long.parseLong(id)));
    words
        .withKeyValueSeparator('=')
        .split(lines.get(3))
        .forEach((at, count) -> starts.put(Long.parseLong(at), Integer.parseInt(count)));
  }

  /**
   * Returns whether the limit changed. Within one instant, the job seen last wins only at its push.
   */
  @CanIgnoreReturnValue
  boolean declare(Pass its, long pushed, boolean fresh) {
    if (its.isOrdered() || pushed < declared || (pushed == declared && !fresh)) {
      return false;
    }
    boolean changed = declared != Long.MIN_VALUE && !its.equals(pass);
    resized |= changed;
    pass = its;
    declared = pushed;
    return changed;
  }

  int room(long now) {
    if (pass.perMicros() == 0) {
      return pass.limit() - holders.size();
    }
    starts.headMap(now - pass.perMicros(), true).clear();
    int used = starts.values().stream().mapToInt(Integer::intValue).sum();
    return Math.min(pass.limit() - used, MOST_RESERVED) - holders.size();
  }

  void start(long now) {
    starts.merge(now, 1, Integer::sum);
    if (starts.size() > MOST_STARTS) {
      long closest =
          Collections.min(
              starts.headMap(starts.lastKey()).keySet(),
              Comparator.comparingLong(at -> starts.higherKey(at) - at));
      starts.merge(starts.higherKey(closest), requireNonNull(starts.remove(closest)), Integer::sum);
    }
  }

  /** Takes back the start that was counted for a claim made at this time. */
  void unstart(long claimed, long now) {
    Long counted = claimed > now - pass.perMicros() ? starts.ceilingKey(claimed) : null;
    if (counted != null) {
      starts.computeIfPresent(counted, (at, count) -> count == 1 ? null : count - 1);
    }
  }

  /** When a rate's oldest start leaves the window. Call {@link #room} first. */
  OptionalLong nextPermit() {
    return starts.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(starts.firstKey() + pass.perMicros());
  }

  boolean isUnused(long now) {
    room(now);
    return holders.isEmpty() && starts.isEmpty();
  }

  boolean isStored() {
    return stored != null;
  }

  /** Its key, if that differs from the stored one. */
  Optional<Key> changedKey() {
    String text =
        pass.perMicros()
            + "\n"
            + (resized ? "resized" : "")
            + "\n"
            + Joiner.on(' ').join(holders)
            + "\n"
            + Joiner.on(' ').withKeyValueSeparator('=').join(starts);
    return Optional.of(new Key(name, pass.limit(), declared, text))
        .filter(key -> !key.equals(stored));
  }

  String kind() {
    return name.startsWith(Pass.ORDER)
        ? "ordered"
        : name.startsWith(Pass.RATE) ? "rate" : "concurrency";
  }

  /** As users wrote it. */
  String key() {
    return name.substring(name.indexOf('/', Upkeep.PREFIX.length()) + 1);
  }

  String title() {
    return "the " + kind() + " key \"" + key() + "\"";
  }
}
