package dev.siding.internal.maintenance;

import com.google.common.collect.Lists;
import dev.siding.JobState;
import dev.siding.internal.config.Setting;
import dev.siding.internal.coordination.batches.Batches;
import dev.siding.internal.dispatch.QueuePauses;
import dev.siding.internal.lifecycle.JobRepository;
import dev.siding.internal.lifecycle.Tombstones;
import dev.siding.internal.lifecycle.Traces;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.Micros;
import dev.siding.internal.store.Pager;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.StoreReader;
import dev.siding.spi.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Removes a shared store's history a little at a time. Dead jobs stay until someone deletes them.
 */
public final class JobPruner {
  private static final int STEP = 1000;
  private static final int TRACES_STEP = 200;
  private static final Set<JobState> PRUNED = EnumSet.of(JobState.SUCCEEDED, JobState.CANCELLED);

  /** The more jobs are kept for others, the more seldom they are looked at again. */
  private static final long MICROS_PER_KEPT = 10_000;

  private final JobRepository repository;
  private final Duration keep;
  private final Duration least;
  private final OrphanKeyCleaner orphans;
  private final Pager<KeyRecord> tombstones;
  private final Pager<KeyRecord> traces;

  /**
   * How far each partition has been read, while jobs before that point are kept for others' sake.
   */
  private final Map<QueuePartition, Cursor> passed = new HashMap<>();

  private long kept;
  private long passBegan;
  private boolean midPass;

  public JobPruner(JobRepository repository, Settings settings) {
    this.repository = repository;
    orphans = new OrphanKeyCleaner(repository.reader());
    tombstones = Pager.ofKeys(repository.reader(), Tombstones.PREFIX, STEP);
    traces = Pager.ofKeys(repository.reader(), Traces.PREFIX, TRACES_STEP);
    // A push whose answer was lost is tried again, and must still find its job's id taken.
    least = Setting.pushTimeout(settings).multipliedBy(3);
    this.keep =
        Collections.max(
            List.of(least, settings.find(Setting.KEEP_SUCCEEDED).orElse(Duration.ofDays(1))));
  }

  /** How long to wait once a step has found nothing more. */
  public Duration interval() {
    return Duration.ofMillis(Math.max(250, Math.min(30_000, keep.toMillis() / 10)));
  }

  /** Returns whether there may be more to do. */
  public boolean step() {
    StoreReader.Snapshot snapshot = repository.reader().snapshot(PRUNED, QueuePauses.PREFIX);
    long now = snapshot.now();
    if (!midPass && now - passBegan > kept * MICROS_PER_KEPT) {
      passed.clear();
      kept = 0;
      passBegan = now;
    }
    boolean full = !snapshot.heads().isEmpty() && repository.store.isHistoryTooLarge();
    long until = now - Micros.of(keep);
    boolean more = false;
    if (full) {
      // The longest partition gives way, and the others only down to the same age.
      List<QueuePartition> partitions =
          Lists.transform(snapshot.heads(), StoreReader.Head::partition);
      List<Long> sizes = repository.reader().count(partitions, Integer.MAX_VALUE);
      QueuePartition longest = partitions.get(sizes.indexOf(Collections.max(sizes)));
      Piece piece = prune(longest, now - Micros.of(least));
      List<JobRow> read = piece.read();
      until = read.isEmpty() ? until : Math.max(until, read.get(read.size() - 1).at() - 1);
      more = piece.more();
    }
    for (StoreReader.Head head : snapshot.heads()) {
      if (head.at() <= until) {
        more |= prune(head.partition(), until).more();
      }
    }
    midPass = more;
    more |= pruneBatches(until);
    return more || orphans.step(repository) || pruneTombstones(now) || pruneTraces(now);
  }

  private boolean pruneBatches(long until) {
    return repository.reader().entries(Batches.FIRST_FINISHED, 1).stream()
            .anyMatch(first -> first.order() <= until)
        && repository.write(unit -> Batches.pruneUntil(unit, until, STEP)) == STEP;
  }

  private record Piece(List<JobRow> read, int removed, boolean more) {}

  private Piece prune(QueuePartition partition, long until) {
    Cursor after = passed.getOrDefault(partition, Cursor.FIRST);
    Piece piece =
        repository.write(
            unit -> {
              List<JobRow> first = unit.tx.lockFirst(partition, after, until, STEP);
              List<JobRow> old = first.stream().takeWhile(unit::hasRoomFor).toList();
              List<JobRow> unneeded = Retention.unneeded(unit, old);
              unit.delete(unneeded);
              return new Piece(
                  old, unneeded.size(), first.size() == STEP || old.size() < first.size());
            });
    if (piece.removed() < piece.read().size()) {
      kept += piece.read().size() - piece.removed();
      passed.put(partition, piece.read().get(piece.read().size() - 1).cursor());
    }
    return piece;
  }

  private boolean pruneTombstones(long now) {
    List<String> old =
        tombstones.next().stream()
            .filter(key -> key.time() < now - Micros.of(Tombstones.KEPT))
            .map(KeyRecord::name)
            .toList();
    return !old.isEmpty()
        && repository.write(
            unit -> {
              unit.tx.deleteKeys(old);
              return tombstones.hasMore();
            });
  }

  private boolean pruneTraces(long now) {
    List<KeyRecord> old = traces.next().stream().filter(key -> Traces.isOld(key, now)).toList();
    return !old.isEmpty()
        && repository.write(
            unit -> {
              Set<String> used = unit.listsInUse(Lists.transform(old, KeyRecord::name));
              List<KeyRecord> unused =
                  old.stream().filter(key -> !used.contains(key.name())).toList();
              return !unit.tx.tryDeleteKeys(unused).isEmpty() && traces.hasMore();
            });
  }
}
