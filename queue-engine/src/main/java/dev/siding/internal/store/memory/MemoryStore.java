package dev.siding.internal.store.memory;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.siding.JobState;
import dev.siding.internal.store.Cursor;
import dev.siding.internal.store.JobRecord;
import dev.siding.internal.store.JobRow;
import dev.siding.internal.store.KeyRecord;
import dev.siding.internal.store.ListEntry;
import dev.siding.internal.store.QueuePartition;
import dev.siding.internal.store.Store;
import dev.siding.internal.store.StoreReader;
import dev.siding.internal.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps jobs in memory, under one lock, with no rollback. A dispatcher that keeps its own state
 * {@linkplain #locked under that lock} never misses a change.
 */
public final class MemoryStore implements Store, StoreReader {
  MemoryRows rows = new MemoryRows();
  final NavigableMap<String, KeyRecord> keys = new TreeMap<>();
  final Map<String, NavigableSet<ListEntry>> lists = new HashMap<>();

  private final ReentrantLock lock = new ReentrantLock();
  private final LongSupplier clock;
  private final LongSupplier wallOffset;
  private final Runnable afterWrite;

  /** {@code afterWrite} runs under the lock, each time that the rows may have changed. */
  public MemoryStore(LongSupplier clock, LongSupplier wallOffset, Runnable afterWrite) {
    this.clock = clock;
    this.wallOffset = wallOffset;
    this.afterWrite = afterWrite;
  }

  /** Runs several operations with nothing between them. */
  @CanIgnoreReturnValue
  public <T extends @Nullable Object> T locked(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      try {
        if (lock.getHoldCount() == 1) {
          afterWrite.run();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  /** As {@link #locked}, for work with no result. */
  public void runLocked(Runnable work) {
    locked(
        () -> {
          work.run();
          return true;
        });
  }

  @Override
  public <T> T write(Function<Transaction, T> work) {
    if (lock.isHeldByCurrentThread()) {
      return work.apply(new MemoryTransaction(this, clock.getAsLong()));
    }
    return locked(() -> write(work));
  }

  /** How many jobs have yet to run. Call it under the lock. */
  public long waiting() {
    return rows.waiting;
  }

  /** Adds to the total jobs that succeeded without ever having a row. Call it under the lock. */
  public void countSucceeded(long jobs) {
    rows.inState(JobState.SUCCEEDED).total += jobs;
  }

  /** Removes a row, which its state's total goes on counting. Call it under the lock. */
  public void evict(JobRow row) {
    rows.delete(requireNonNull(rows.node(row.id())));
    rows.inState(row.state()).total++;
  }

  /** As {@link #find}. Call it under the lock. */
  public @Nullable JobRow row(long id) {
    MemoryPartition.Node node = rows.node(id);
    return node == null ? null : node.row;
  }

  /** Forgets everything. Call it under the lock. */
  public void clear() {
    rows = new MemoryRows();
    keys.clear();
    lists.clear();
  }

  /** Every row that has yet to run, in push order. */
  public List<JobRow> allWaiting() {
    return all(EnumSet.of(JobState.SCHEDULED, JobState.BLOCKED, JobState.READY));
  }

  /** Every row in these states, in push order. */
  public List<JobRow> all(Set<JobState> states) {
    return locked(
        () ->
            states.stream()
                .flatMap(state -> rows.inState(state).partitions.values().stream())
                .flatMap(
                    partition -> partition.page(Cursor.FIRST, false, Integer.MAX_VALUE).stream())
                .sorted(Comparator.comparingLong(JobRow::id))
                .toList());
  }

  @Override
  public StoreReader reader() {
    return this;
  }

  @Override
  public long wallOffset() {
    return wallOffset.getAsLong();
  }

  @Override
  public long now() {
    return clock.getAsLong();
  }

  @Override
  public Snapshot snapshot(Set<JobState> states, String keyPrefix) {
    return locked(
        () -> {
          List<Head> heads = new ArrayList<>();
          for (JobState state : states) {
            rows.inState(state)
                .partitions
                .forEach(
                    (queue, partition) -> {
                      if (partition.head != null) {
                        heads.add(
                            new Head(new QueuePartition(state, queue), partition.head.row.at()));
                      }
                    });
          }
          return new Snapshot(clock.getAsLong(), heads, keys(keyPrefix, "", Integer.MAX_VALUE));
        });
  }

  @Override
  public Optional<JobRow> find(long id) {
    return locked(() -> Optional.ofNullable(row(id)));
  }

  @Override
  public List<JobRow> page(QueuePartition partition, Cursor from, boolean backwards, int limit) {
    return locked(
        () -> stored(partition).map(found -> found.page(from, backwards, limit)).orElse(List.of()));
  }

  @Override
  public List<KeyRecord> keys(String prefix, String after, int limit) {
    return locked(
        () ->
            keys.tailMap(after.isEmpty() ? prefix : after, after.isEmpty()).values().stream()
                .takeWhile(key -> key.name().startsWith(prefix))
                .limit(limit)
                .toList());
  }

  @Override
  public List<KeyRecord> findKeys(Collection<String> names) {
    return locked(() -> names.stream().map(keys::get).filter(Objects::nonNull).toList());
  }

  @Override
  public List<ListEntry> entries(ListEntry after, int limit) {
    return locked(
        () ->
            ImmutableList.copyOf(
                Iterables.limit(
                    lists
                        .getOrDefault(after.name(), Collections.emptyNavigableSet())
                        .tailSet(after, false),
                    limit)));
  }

  @Override
  public List<JobRecord> records(Collection<Long> jobs, Set<JobRecord.Kind> kinds) {
    return locked(
        () ->
            jobs.stream()
                .flatMap(job -> rows.records.of(job).stream())
                .filter(record -> kinds.contains(record.kind()))
                .toList());
  }

  @Override
  public long count(JobState state) {
    return locked(() -> rows.inState(state).total);
  }

  @Override
  public List<Long> count(List<QueuePartition> partitions, int cap) {
    return locked(
        () ->
            partitions.stream()
                .map(
                    partition ->
                        stored(partition).map(found -> (long) Math.min(found.size, cap)).orElse(0L))
                .toList());
  }

  private Optional<MemoryPartition> stored(QueuePartition partition) {
    return Optional.ofNullable(rows.partition(partition.state(), partition.queue()));
  }
}
