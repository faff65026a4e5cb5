package dev.siding.internal.execution;

import com.google.common.base.Strings;
import dev.siding.admin.Activity;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Outcome;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.KeyText;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.StoreException;
import dev.siding.internal.store.StoreReader;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Counts this process's attempts by interval. Each interval becomes a key of this process's own, so
 * that counting costs a job no write and no lock in the store.
 */
public final class ActivityLog {
  private static final String PREFIX = "activity/";
  private static final long STEP = Micros.of(Activity.STEP);
  private static final long KEPT = Micros.of(Activity.KEPT);
  private static final int PAGE = 5000;

  private static final class Counts {
    long succeeded;
    long failed;
    long timed;
    long waitedMillis;
    boolean changed;

    KeyRecord toKey(long start, long process) {
      return new KeyRecord(
          name(start) + process,
          succeeded,
          start,
          KeyText.format(List.of(failed, timed, waitedMillis)));
    }

    void add(KeyRecord key) {
      long[] numbers = KeyText.of(key).numbers(0);
      succeeded += key.counter();
      failed += numbers[0];
      timed += numbers[1];
      waitedMillis += numbers[2];
    }

    Activity toActivity(Instant start) {
      return new Activity(
          start, succeeded, failed, Duration.ofMillis(waitedMillis / Math.max(1, timed)));
    }
  }

  private final JobRepository repository;
  private final NavigableMap<Long, Counts> byStart = new TreeMap<>();

  public ActivityLog(JobRepository repository) {
    this.repository = repository;
  }

  private Counts at(long now) {
    long start = now - now % STEP;
    Map.Entry<Long, Counts> last = byStart.lastEntry();
    if (last == null || last.getKey() < start) {
      byStart.headMap(start - KEPT).clear();
    }
    Counts counts =
        last != null && last.getKey() == start
            ? last.getValue()
            : byStart.computeIfAbsent(start, any -> new Counts());
    counts.changed = true;
    return counts;
  }

  public synchronized void record(List<ClaimedJob> ended, long now) {
    Counts counts = null;
    for (ClaimedJob claim : ended) {
      boolean failed = claim.outcome() instanceof Outcome.Failed;
      if (!claim.isDeferred() && (failed || claim.outcome() instanceof Outcome.Done)) {
        counts = counts == null ? at(now) : counts;
        counts.failed += failed ? 1 : 0;
        counts.succeeded += failed ? 0 : 1;
        counts.timed++;
        counts.waitedMillis += Math.max(0, claim.row.started() - claim.row.due()) / 1000;
      }
    }
  }

  /** For jobs that succeeded with no row, and so with no times. */
  public synchronized void recordUntimed(long succeeded, long now) {
    at(now).succeeded += succeeded;
  }

  private synchronized List<KeyRecord> takeChanged(long process) {
    List<KeyRecord> keys = new ArrayList<>();
    byStart.forEach(
        (start, counts) -> {
          if (counts.changed) {
            keys.add(counts.toKey(start, process));
            counts.changed = false;
          }
        });
    return keys;
  }

  /** Writes the intervals that have changed, and removes those of any process that are too old. */
  public void flush(long process) {
    List<KeyRecord> keys = takeChanged(process);
    try {
      if (!keys.isEmpty()) {
        write(keys);
      }
    } catch (StoreException e) {
      markChanged(keys);
      throw e;
    }
  }

  private synchronized void markChanged(List<KeyRecord> unwritten) {
    unwritten.forEach(key -> at(key.time()));
  }

  private void write(List<KeyRecord> keys) {
    long oldest = keys.get(0).time() - KEPT;
    List<String> old =
        repository.reader().keys(PREFIX, "", 100).stream()
            .filter(key -> key.time() < oldest)
            .map(KeyRecord::name)
            .toList();
    repository.run(
        unit -> {
          unit.tx.deleteKeys(old);
          unit.tx.putKeys(keys);
        });
  }

  /** Every interval of the window, oldest first, the last being the one that is still going on. */
  public List<Activity> read(Duration window) {
    StoreReader reader = repository.readerOfAll();
    if (!repository.policy.shared()) {
      flush(0);
    }
    long now = reader.now();
    long first = Math.max(0, now - Math.min(KEPT, Micros.of(window))) / STEP * STEP;
    Map<Long, Counts> sums = new TreeMap<>();
    LongStream.iterate(first, start -> start <= now, start -> start + STEP)
        .forEach(start -> sums.put(start, new Counts()));
    Pager.ofKeys(reader, PREFIX, name(first), PAGE)
        .forEachPage(
            keys -> keys.forEach(key -> sums.getOrDefault(key.time(), new Counts()).add(key)));
    long wallOffset = repository.wallOffset();
    List<Activity> activity = new ArrayList<>();
    sums.forEach((start, sum) -> activity.add(sum.toActivity(Micros.instant(start + wallOffset))));
    return activity;
  }

  private static String name(long start) {
    return PREFIX + Strings.padStart(Long.toString(start / 1_000_000), 12, '0') + "/";
  }
}
