package dev.siding.internal.coordination.limits;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One ordered, concurrency or rate key. Its key lists the jobs that hold it, and changes only in
 * the transaction that changes those jobs, so no permit can leak, as a bare counter's could, or
 * expire while its job runs. One read decides, and names the holders. Those that wait are in a
 * {@link WaitList}.
 */
public final class Limiter {
  /** More starts than this are merged into later ones, which can only slow the rate. */
  private static final int MOST_STARTS = 64;

  /** A rate's permits are handed out this many ahead of their jobs' starts, at most. */
  private static final int MOST_RESERVED = 500;

  public final String name;
  public final Set<Long> holders = new LinkedHashSet<>();

  /** The limit, as the newest job to declare one had it. */
  public Limit limit;

  /**
   * Whether the limit has changed, so that jobs may have acquired their limits in different orders.
   */
  boolean resized;

  private final @Nullable KeyRecord stored;
  private long declared;

  /** For a rate: how many jobs started at each time within the window. */
  private final NavigableMap<Long, Integer> starts = new TreeMap<>();

  /** The key's text is four lines: window, resized, holders and starts. */
  public Limiter(String name, @Nullable KeyRecord key) {
    this.name = name;
    this.stored = key;
    if (key == null) {
      limit = new Limit(name, 1, 0);
      declared = Long.MIN_VALUE;
      return;
    }
    KeyText text = KeyText.of(key);
    limit = new Limit(name, (int) key.counter(), text.number(0));
    declared = key.time();
    resized = !text.text(1).isEmpty();
    Arrays.stream(text.numbers(2)).forEach(holders::add);
    for (String start : text.words(3)) {
      int equals = start.indexOf('=');
      starts.put(
          Long.parseLong(start.substring(0, equals)),
          Integer.parseInt(start.substring(equals + 1)));
    }
  }

  /**
   * Returns whether the limit changed. Within one instant, the job seen last wins only at its push.
   */
  @CanIgnoreReturnValue
  boolean declare(Limit its, long pushed, boolean fresh) {
    if (its.isOrdered() || pushed < declared || (pushed == declared && !fresh)) {
      return false;
    }
    boolean changed = declared != Long.MIN_VALUE && !its.equals(limit);
    resized |= changed;
    limit = its;
    declared = pushed;
    return changed;
  }

  public int available(long now) {
    if (limit.perMicros() == 0) {
      return limit.limit() - holders.size();
    }
    starts.headMap(now - limit.perMicros(), true).clear();
    int used = starts.values().stream().mapToInt(Integer::intValue).sum();
    return Math.min(limit.limit() - used, MOST_RESERVED) - holders.size();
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
  void refundStart(long claimed, long now) {
    Long counted = claimed > now - limit.perMicros() ? starts.ceilingKey(claimed) : null;
    if (counted != null) {
      starts.computeIfPresent(counted, (at, count) -> count == 1 ? null : count - 1);
    }
  }

  /** When a rate's oldest start leaves the window. Call {@link #available} first. */
  public OptionalLong nextPermit() {
    return starts.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(starts.firstKey() + limit.perMicros());
  }

  boolean isUnused(long now) {
    available(now);
    return holders.isEmpty() && starts.isEmpty();
  }

  boolean isStored() {
    return stored != null;
  }

  /** Its key, if that differs from the stored one. */
  Optional<KeyRecord> changedKey() {
    String text =
        KeyText.format(
            limit.perMicros(),
            resized ? "resized" : "",
            holders,
            Iterables.transform(
                starts.entrySet(), start -> start.getKey() + "=" + start.getValue()));
    return Optional.of(new KeyRecord(name, limit.limit(), declared, text))
        .filter(key -> !key.equals(stored));
  }

  public String kind() {
    return name.startsWith(Limit.ORDER)
        ? "ordered"
        : name.startsWith(Limit.RATE) ? "rate" : "concurrency";
  }

  /** As users wrote it. */
  public String key() {
    return name.substring(name.indexOf('/', name.indexOf('/') + 1) + 1);
  }

  public String title() {
    return "the " + kind() + " key \"" + key() + "\"";
  }
}
